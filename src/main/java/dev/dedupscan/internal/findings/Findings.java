package dev.dedupscan.internal.findings;

import dev.dedupscan.report.InputSummary;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Collects what a scan learns about its inputs besides their blocks. Thread-safe. */
public final class Findings {
  /** How many errors, changed files and notes are listed. Errors and changes are all counted. */
  public static final int LIST_LIMIT = 100;

  private final Consumer<String> warnings;
  private final List<InputSummary.Problem> errors = new ArrayList<>();
  private final List<InputSummary.Problem> changed = new ArrayList<>();
  private final Map<String, Long> skipped = new TreeMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private long files;
  private long bytes;
  private long unreadableBytes;
  private long errorCount;
  private long changedCount;
  private long images;
  private long sharedBaseBytes;

  /** Makes an empty collection, which passes each listed error and note to {@code warnings}. */
  public Findings(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  /** Why something was left out. The keys appear in reports. */
  public enum Skip {
    LINK("links"),
    SPECIAL("specialFiles"),
    REPEAT("reachedTwice"),
    EXCLUDED("excluded"),
    TOO_SMALL("tooSmall"),
    OTHER_FILE_SYSTEM("otherFileSystems"),
    PSEUDO_FILE_SYSTEM("pseudoFileSystems"),
    SNAPSHOT("snapshotDirectories"),
    IMAGE_PART("imageParts"),
    OWN_FILE("ownFiles");

    private final String key;

    Skip(String key) {
      this.key = key;
    }
  }

  public synchronized void skip(Skip reason) {
    skipped.merge(reason.key, 1L, Long::sum);
  }

  /** Records that {@code lostBytes} of a path could not be read, which makes the scan partial. */
  public void error(String path, String message, long lostBytes) {
    synchronized (this) {
      unreadableBytes += lostBytes;
      if (errorCount++ >= LIST_LIMIT) {
        return;
      }
      errors.add(new InputSummary.Problem(path, message));
    }
    warnings.accept("cannot read " + path + ": " + message);
  }

  /** Records that a path grew, shrank, vanished or was written to during the scan. */
  public synchronized void changed(String path, String how) {
    if (changedCount++ < LIST_LIMIT) {
      changed.add(new InputSummary.Problem(path, how));
    }
  }

  /** Adds a sentence to the report, once however often it is said. */
  public void note(String sentence) {
    synchronized (this) {
      if (notes.size() >= LIST_LIMIT || !notes.add(sentence)) {
        return;
      }
    }
    warnings.accept(sentence);
  }

  /** Counts a decoded disk image. */
  public synchronized void image() {
    images++;
  }

  /** Counts guest bytes that come from a base image which another image has counted too. */
  public synchronized void sharedBase(long sharedBytes) {
    sharedBaseBytes += sharedBytes;
  }

  /** Counts files whose reading has begun, bytes that were counted, and bytes that were lost. */
  public synchronized void count(long moreFiles, long moreBytes, long lostBytes) {
    files += moreFiles;
    bytes += moreBytes;
    unreadableBytes += lostBytes;
  }

  /** Takes in the findings of another scan, or of an earlier run of this one. */
  public synchronized void add(InputSummary other) {
    count(other.files(), other.bytes(), other.unreadableBytes());
    errorCount += other.errorCount();
    changedCount += other.changedCount();
    images += other.images();
    sharedBaseBytes += other.sharedBaseBytes();
    fill(errors, other.errors());
    fill(changed, other.changed());
    fill(notes, other.notes());
    other.skipped().forEach((key, count) -> skipped.merge(key, count, Long::sum));
  }

  public synchronized InputSummary summary() {
    return new InputSummary(
        files,
        bytes,
        unreadableBytes,
        errorCount,
        errors,
        changedCount,
        changed,
        skipped,
        images,
        sharedBaseBytes,
        List.copyOf(notes));
  }

  private static <T> void fill(Collection<T> list, List<T> more) {
    for (int i = 0; i < more.size() && list.size() < LIST_LIMIT; i++) {
      list.add(more.get(i));
    }
  }
}
