package dev.dedupscan.report;

import java.util.List;

/**
 * Where the duplicates in a catalogued scan are. Each list has the largest saving first. In merged
 * scans with several labels, each path is led by its scan's label and a colon.
 *
 * @param scan what was read, without any figures
 * @param identicalFileBytes over all groups of identical files, listed or not, their size times the
 *     copies beyond the first
 * @param folders identical folders, without those that lie in other identical folders and nowhere
 *     else
 * @param files identical files, without those that identical folders explain
 * @param overlaps the pairs of files and of folders that share most without being identical
 * @param unlistedFolders how many more groups of folders there are
 * @param unlistedFiles how many more groups of files there are
 * @param largestFolders up to 3,000 folders, each after the one that it lies in
 */
public record Duplicates(
    Report scan,
    long identicalFileBytes,
    List<Group> folders,
    List<Group> files,
    List<Overlap> overlaps,
    long unlistedFolders,
    long unlistedFiles,
    List<Folder> largestFolders) {
  /**
   * Files or folders with the same content.
   *
   * @param bytes the size of one
   * @param savedBytes what deleting all but one would free. Copies that are reflinked to each other
   *     count as one.
   * @param paths in order of name
   * @param keep one of them. Deleting all the others, in every group, loses no content.
   * @param reflinked those that already share all their space with another in the group, in order
   *     of name
   */
  public record Group(
      long bytes, long savedBytes, List<String> paths, String keep, List<String> reflinked) {
    /** How many there are, with the one to keep. */
    public int copies() {
      return paths.size();
    }
  }

  /**
   * Two files or two folders that have blocks in common.
   *
   * @param paths in order of name
   * @param folders whether they are folders or archives
   * @param sharedBytes the size of the distinct blocks that are in both
   */
  public record Overlap(List<String> paths, boolean folders, long sharedBytes) {}

  /**
   * A folder with all that lies below it.
   *
   * @param path its path
   * @param parent the place in the list of the folder that it lies in, or -1
   * @param bytes the size of its files
   * @param duplicateBytes the size of those that have an identical copy anywhere in the scan
   */
  public record Folder(String path, int parent, long bytes, long duplicateBytes) {}
}
