/**
 * The scan as an Apache Spark job.
 *
 * <pre>
 * Listing    directories -> files, on the executors, a few levels at a time
 * Slicing    files -> slices, shuffled so that every sighting of a slice meets in one task
 * ScanTask   slices -> the engine and its index -> batches of packed entries, shuffled by shard
 * FoldTask   batches -> merged shards -> folds and, for a saved scan, encoded runs
 * Saving     encoded runs -> one file, streamed through the driver
 * </pre>
 *
 * <p>All that is counted travels as shuffle output or as a task's result, of which Spark takes one
 * attempt for each partition. So a retried or speculative task cannot count twice. Records hold
 * only numbers, strings and byte arrays, which suits any {@code spark.serializer}.
 */
@NullMarked
package dev.dedupscan.internal.spark;

import org.jspecify.annotations.NullMarked;
