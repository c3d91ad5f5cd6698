/**
 * The scan as an Apache Spark job.
 *
 * <pre>
 * Listing            directories -> files, on the executors, a few levels at a time
 * TaskSplitter       files -> ranges, shuffled so that all ways to a range meet in one task
 * ScanTask           ranges -> the engine and its index -> packed entries, shuffled by shard
 * FoldTask           packed entries -> merged shards -> folds and, for a saved scan, runs
 * SavedScanTransfer  runs -> one file, streamed through the driver
 * </pre>
 *
 * <p>All that is counted travels as shuffle output or as a task's result, of which Spark takes one
 * attempt for each partition. So a retried or speculative task cannot count twice. Records hold
 * only numbers, strings and byte arrays, which suits any {@code spark.serializer}.
 */
@NullMarked
package dev.dedupscan.internal.spark;

import org.jspecify.annotations.NullMarked;
