package dev.dedupscan.internal.compscan;

import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Which files are read, and whether each gets figures of its own.
 *
 * @param minSize the size of the smallest file that is read
 */
public record Mode(boolean perFile, long minSize, boolean disksOnly) {
  public static final Mode NORMAL = new Mode(false, 0, false);
  public static final Mode VMDK = new Mode(true, 0, true);

  private static final Pattern DISK = Pattern.compile("(?is).*\\.(vmdk|vhdx?|txt)");

  public static Mode big(long minSize) {
    return new Mode(true, minSize, false);
  }

  public boolean admitsName(Path file) {
    return !disksOnly || DISK.matcher(String.valueOf(file.getFileName())).matches();
  }
}
