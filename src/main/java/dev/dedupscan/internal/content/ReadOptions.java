package dev.dedupscan.internal.content;

/**
 * How scanned data is read.
 *
 * @param direct whether to read past the page cache
 * @param bytesPerSecond the cap on all reads together, or 0 for none
 * @param readHoles whether to read holes like data, for file systems that report them wrongly
 */
public record ReadOptions(boolean direct, long bytesPerSecond, boolean readHoles) {}
