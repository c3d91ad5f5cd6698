package dev.dedupscan.bench;

import java.io.Closeable;
import java.io.IOException;

/** The one adapter through which every map is measured: it counts 96-bit keys. Thread-safe. */
interface CountingMap extends Closeable {
  /** Adds keys for one thread, which lets a map gather them into batches. */
  interface Writer extends Closeable {
    void add(long high, int low) throws IOException;

    @Override
    default void close() throws IOException {}
  }

  static CountingMap named(String name, long spillBudget) throws IOException {
    return switch (name) {
      case "trie", "trie-single" -> new TrieAdapter(name.equals("trie"));
      case "spilling", "spilling-single" ->
          new SpillingAdapter(spillBudget, name.equals("spilling"));
      case "chm" -> new HashMapAdapter();
      case "rocksdb" -> new RocksAdapter();
      default ->
          throw new IllegalArgumentException(
              "choose trie, trie-single, spilling, spilling-single, chm or rocksdb, not " + name);
    };
  }

  Writer writer();

  /** Does whatever the map has put off, such as a final merge. */
  default void finish() throws IOException {}

  long get(long high, int low) throws IOException;

  /** The memory or, for a map on disk, the disk that its entries take. */
  long bytes() throws IOException;
}
