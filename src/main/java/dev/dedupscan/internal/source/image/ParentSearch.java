package dev.dedupscan.internal.source.image;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.source.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Finds parents among the scanned files, by name or by identifier. It gives no answer before the
 * walk has ended, so the answer does not depend on the order of the walk. Thread-safe.
 */
final class ParentSearch {
  /** The most names that are looked for, and the most files that are remembered. */
  private static final int LIMIT = 50_000;

  /** A child is tried on no more files than this. */
  private static final int TRIES = 100;

  private final Storage storage;

  @GuardedBy("this")
  private final Set<String> wantedNames = new HashSet<>();

  @GuardedBy("this")
  private final Map<String, Map<FileInfo.Identity, ImageFile>> byNameOrId = new HashMap<>();

  @GuardedBy("this")
  private int remembered;

  @GuardedBy("this")
  private boolean complete;

  ParentSearch(Storage storage) {
    this.storage = storage;
  }

  /** A name from Windows is one piece of text here, in which backslashes part the folders. */
  static Location lastName(Location path) {
    byte[] bytes = path.bytes();
    int start =
        Math.max(Bytes.lastIndexOf(bytes, (byte) '/'), Bytes.lastIndexOf(bytes, (byte) '\\')) + 1;
    return Location.parse(Arrays.copyOfRange(bytes, start, bytes.length));
  }

  /** No identifier starts with a slash, and Windows ignores letter case. */
  static String keyOf(Location path) {
    return "/" + lastName(path).name().toLowerCase(Locale.ROOT);
  }

  void meet(ImageFile image, Set<String> ids) {
    for (String id : ids) {
      // A CID has only 32 bits, and copies of a template share it.
      if (!id.startsWith(VmdkDescriptor.CID)) {
        remember(id, image, image.key());
      }
    }
  }

  /** The {@linkplain #keyOf keys} of the names that are looked for. */
  synchronized Set<String> wantedNames() {
    return Set.copyOf(wantedNames);
  }

  /** Takes each scanned file that could be a parent, once the walk has ended. */
  synchronized void offer(ImageFile file) {
    if (wantedNames.contains(keyOf(file.path()))) {
      remember(keyOf(file.path()), file, file.key());
    }
  }

  synchronized void complete() {
    complete = true;
  }

  private synchronized void remember(String key, ImageFile file, FileInfo.Identity identity) {
    if (!complete && remembered < LIMIT) {
      remembered +=
          byNameOrId.computeIfAbsent(key, first -> new HashMap<>()).putIfAbsent(identity, file)
                  == null
              ? 1
              : 0;
    }
  }

  synchronized List<ImageFile> find(
      ImageFile child, Layer.Base base, Set<FileInfo.Identity> excluded) throws ImageException {
    List<String> keys = new ArrayList<>(Lists.transform(base.names(), ParentSearch::keyOf));
    if (!complete) {
      wantedNames.addAll(wantedNames.size() < LIMIT ? keys : List.of());
      return List.of();
    }
    keys.addAll(base.ids());
    Map<FileInfo.Identity, ImageFile> found = new HashMap<>();
    for (String key : keys) {
      found.putAll(byNameOrId.getOrDefault(key, Map.of()));
    }
    found.keySet().removeAll(excluded);
    List<String> recorded =
        base.names().isEmpty() ? List.of() : Lists.reverse(namesOf(base.names().get(0)));
    List<String> own = namesOf(storage.absolute(child.path()).normalize());
    List<Candidate> ranked = new ArrayList<>();
    for (ImageFile file : found.values()) {
      List<String> names = namesOf(storage.absolute(file.path()).normalize());
      ranked.add(
          new Candidate(file, inCommon(Lists.reverse(names), recorded), inCommon(names, own)));
    }
    ranked.sort(
        Comparator.comparingInt((Candidate one) -> -one.likeRecorded)
            .thenComparingInt(one -> -one.nearChild)
            .thenComparing(one -> one.file.path()));
    if (base.ids().isEmpty()
        && ranked.size() > 1
        && ranked.get(0).likeRecorded == ranked.get(1).likeRecorded) {
      throw child.refused(
          "refers to '%s', which is gone, and both %s and %s have that name; leave the wrong one out with --exclude"
              .formatted(
                  base.names().get(0).name(),
                  ranked.get(0).file.name(),
                  ranked.get(1).file.name()));
    }
    return ranked.stream().limit(TRIES).map(Candidate::file).toList();
  }

  /**
   * A file, with the names that its path has in common with the recorded one and with the child's.
   */
  private record Candidate(ImageFile file, int likeRecorded, int nearChild) {}

  private static List<String> namesOf(Location path) {
    return Splitter.on(CharMatcher.anyOf("/\\")).splitToList(path.name());
  }

  private static int inCommon(List<String> one, List<String> other) {
    int count = 0;
    while (count < Math.min(one.size(), other.size()) && one.get(count).equals(other.get(count))) {
      count++;
    }
    return count;
  }
}
