package dev.dedupscan.internal.cli;

import java.io.File;
import java.util.regex.Pattern;

/** Tells CompScan's command line from a mistyped one of dedupscan's, which deserves a hint. */
final class CompScanForm {
  private static final Pattern OWN_OPTION =
      Pattern.compile(
          "(?i)--(mode(=.*)?|vmdk|overwrite|hashes|pause|buffer-size)|--?map\\w+(=.*)?");
  private static final Pattern SIZES = Pattern.compile("(?i)\\d[\\d.,; kmgtib]*");
  private static final Pattern FORMAT = Pattern.compile("(?i)(none|lz4|gzip|lzw|zstd)(:.*)?");

  private CompScanForm() {}

  /** Judges arguments that do not start with a command. */
  static boolean matches(String[] args) {
    if (args.length > 0 && OWN_OPTION.matcher(args[0]).matches()) {
      return true;
    }
    boolean inputFirst = args.length > 0 && (args[0].startsWith("-") || new File(args[0]).exists());
    for (int i = 2; i < args.length; i++) {
      boolean size = SIZES.matcher(args[i]).matches();
      boolean afterSize = SIZES.matcher(args[i - 1]).matches();
      boolean afterPaths = !args[i - 1].startsWith("-") && !args[i - 2].startsWith("-");
      // No command takes a size after two paths, or a size or codec after a size.
      if ((size && afterPaths && inputFirst)
          || (afterSize && (size || FORMAT.matcher(args[i]).matches()))) {
        return true;
      }
    }
    return false;
  }
}
