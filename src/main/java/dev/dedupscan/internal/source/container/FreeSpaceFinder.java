package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.filesystem.FreeSpace;
import dev.dedupscan.internal.source.filesystem.Window;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says which offsets of an open disk are free, through its partitions and logical volumes. It reads
 * the maps as they are needed, and keeps only the last few windows. Thread-safe.
 */
final class FreeSpaceFinder {
  private static final int WINDOWS = 16;

  private final DiskSurvey survey;
  private final Content disk;
  private final Consumer<FoundFileSystem> failures;
  private final AtomicReferenceArray<@Nullable Cached> windows =
      new AtomicReferenceArray<>(WINDOWS);
  private final AtomicInteger loaded = new AtomicInteger();

  private record Cached(DiskSurvey.Node node, Window window) {}

  /** Space that is all free or all in use. One reader owns it, and the finder fills it in. */
  static final class Span {
    long end;

    /** The file system in which it is free, or null if it is in use. */
    @Nullable FoundFileSystem freeIn;
  }

  /**
   * {@code failures} hears of a file system whose map held when it was checked, and no longer does.
   */
  FreeSpaceFinder(DiskSurvey survey, Content disk, Consumer<FoundFileSystem> failures) {
    this.survey = survey;
    this.disk = disk;
    this.failures = failures;
  }

  void find(long offset, Span span) {
    find(survey.root, offset, span);
  }

  private void find(DiskSurvey.Node node, long offset, Span span) {
    if (node.free != null) {
      Window window = window(node, node.free, offset);
      span.freeIn = window.isFree(offset) ? node.found : null;
      span.end = Math.min(node.region.size(), window.runEnd(offset));
      return;
    }
    int next = firstEndingAfter(node.inner, offset);
    Mapping.Stripe stripe = next < node.inner.size() ? node.inner.get(next).stripe() : null;
    if (stripe != null && stripe.start() <= offset) {
      find(node.inner.get(next).node(), stripe.toInner(offset), span);
      span.end = stripe.toOuter(span.end);
    } else {
      span.freeIn = null;
      span.end = stripe == null ? node.region.size() : stripe.start();
    }
  }

  private static int firstEndingAfter(List<DiskSurvey.Inner> ranges, long offset) {
    int low = 0;
    for (int high = ranges.size(); low < high; ) {
      int middle = low + high >>> 1;
      if (ranges.get(middle).stripe().end() <= offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private Window window(DiskSurvey.Node node, FreeSpace free, long offset) {
    int newest = loaded.get();
    for (int age = 0; age < WINDOWS; age++) {
      Cached cached = windows.get(Math.floorMod(newest - age, WINDOWS));
      if (cached != null
          && cached.node.equals(node)
          && cached.window.start() <= offset
          && offset < cached.window.end()) {
        return cached.window;
      }
    }
    Window window;
    try {
      window = free.window(node.bytesIn(disk), offset);
    } catch (IOException e) {
      window = free.inUseFrom(offset);
      if (!free.isApproximate() || !(e instanceof Content.DamageException)) {
        failures.accept(node.found);
      }
    }
    windows.set(Math.floorMod(loaded.incrementAndGet(), WINDOWS), new Cached(node, window));
    return window;
  }
}
