package dev.dedupscan.internal.core.model;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A sample of a scan's files, by which a merge tells that two scans have read the same ones. Every
 * scan draws by the same hashes, so a file that two have in common is likely to be in both samples
 * or in neither. Thread-safe.
 *
 * <p>One sample gives each file the same chance, and two give each byte the same chance. Two hosts
 * see the same inode, size and time for a file on a share, wherever they mount it. On one host the
 * path tells too, even if the file has changed.
 */
public final class FileMarks implements Serializable {
  private static final int FILES_BY_COUNT = 128;
  private static final int FILES_BY_SIZE = 256;

  /** Is added to the hash of a file that lies on one of the host's own disks. */
  private static final long LOCAL = 1L << 62;

  @GuardedBy("this")
  private final Sample byCount = new Sample(FILES_BY_COUNT);

  @GuardedBy("this")
  private final Sample bySize = new Sample(FILES_BY_SIZE);

  @GuardedBy("this")
  private final Sample byPath = new Sample(FILES_BY_SIZE);

  /**
   * What a saved scan keeps. Two scans overlap if a mark in {@code files} of one is anywhere in the
   * other.
   *
   * @param files stand for files, and for folders that were read whole
   * @param localFiles stand for files on a host's own disks. A clone of that host has the same
   *     ones, but as copies.
   * @param folders stand for the folders that the arguments lie in
   */
  public record Marks(List<Long> files, List<Long> localFiles, List<Long> folders) {
    public static final Marks NONE = new Marks(List.of(), List.of(), List.of());
  }

  /** The values with the lowest ranks. */
  private static final class Sample implements Serializable {
    final TreeMap<Double, Long> byRank = new TreeMap<>();
    private final int size;
    private double threshold = Double.POSITIVE_INFINITY;

    Sample(int size) {
      this.size = size;
    }

    void add(double rank, long value) {
      if (rank < threshold && byRank.put(rank, value) == null && byRank.size() > size) {
        threshold = byRank.pollLastEntry().getKey();
      }
    }
  }

  public synchronized void addFile(long inode, long size, long modifiedNanos, boolean local) {
    long mark = markOf(SplitMix.of(inode, size), modifiedNanos);
    byCount.add((double) mark, local ? mark | LOCAL : mark);
    bySize.add(rankOf(mark, size), local ? mark | LOCAL : mark);
  }

  /** Adds a file or device by a hash of its real path. */
  public synchronized void addPath(long pathHash, long size) {
    byPath.add(rankOf(pathHash, size), pathHash);
  }

  private static double rankOf(long hash, long size) {
    return -Math.log(Sampling.uniform(SplitMix.of(0, hash))) / size;
  }

  /** A mark has 52 bits, so that any JSON reader keeps it exact. */
  private static long markOf(long one, long other) {
    return SplitMix.of(one, other) >>> 12;
  }

  public synchronized void add(FileMarks other) {
    synchronized (other) {
      other.byCount.byRank.forEach(byCount::add);
      other.bySize.byRank.forEach(bySize::add);
      other.byPath.byRank.forEach(byPath::add);
    }
  }

  /** The marks of a scan by many hosts, all of whose files are shared. */
  public Marks withoutHost() {
    return onHost("", "", List.of(), false);
  }

  /**
   * The marks of a scan on one host.
   *
   * @param boot is the same for all containers on the host until it restarts, or empty if that is
   *     not known
   * @param arguments the real paths of the folders and files that were named
   * @param whole whether nothing in those was left out
   */
  public synchronized Marks onHost(
      String host, String boot, List<Location> arguments, boolean whole) {
    long name = SplitMix.of(host);
    Set<Long> files = new TreeSet<>();
    Set<Long> localFiles = new TreeSet<>();
    Set<Long> folders = new TreeSet<>();
    for (long mark : Iterables.concat(byCount.byRank.values(), bySize.byRank.values())) {
      if ((mark & LOCAL) == 0) {
        files.add(mark);
      } else {
        localFiles.add(mark & ~LOCAL);
        files.add(markOf(boot.isEmpty() ? name : SplitMix.of(boot), mark));
      }
    }
    byPath.byRank.values().forEach(path -> files.add(markOf(name, path)));
    for (Location argument : arguments) {
      if (whole) {
        files.add(markOf(~name, PathHash.of(argument.bytes())));
      }
      for (Location folder = argument; folder != null; folder = folder.parent()) {
        folders.add(markOf(~name, PathHash.of(folder.bytes())));
      }
    }
    return new Marks(List.copyOf(files), List.copyOf(localFiles), List.copyOf(folders));
  }
}
