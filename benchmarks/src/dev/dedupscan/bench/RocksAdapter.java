package dev.dedupscan.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB set up for counting: batched merges, no write-ahead log and no compression. */
final class RocksAdapter implements CountingMap {
  private static final int BATCH = BatchingWriter.SIZE;
  private static final byte[] ONE = {1, 0, 0, 0, 0, 0, 0, 0};

  static {
    RocksDB.loadLibrary();
  }

  private final Path directory = Files.createTempDirectory("rocksdb-benchmark");
  private final Options options =
      new Options()
          .setCreateIfMissing(true)
          .setMergeOperatorName("uint64add")
          .setCompressionType(CompressionType.NO_COMPRESSION)
          .setIncreaseParallelism(Runtime.getRuntime().availableProcessors());
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  private final RocksDB db;

  RocksAdapter() throws IOException {
    db = call(() -> RocksDB.open(options, directory.toString()));
  }

  private interface Call<T> {
    T run() throws RocksDBException;
  }

  private static <T> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  private static byte[] key(byte[] into, long high, int low) {
    ByteBuffer.wrap(into).putLong(high).putInt(low);
    return into;
  }

  @Override
  public Writer writer() {
    WriteBatch batch = new WriteBatch();
    byte[] key = new byte[12];
    return new Writer() {
      private int pending;

      @Override
      public void add(long high, int low) throws IOException {
        try {
          batch.merge(key(key, high, low), ONE);
          if (++pending % BATCH == 0) {
            db.write(unlogged, batch);
            batch.clear();
          }
        } catch (RocksDBException e) {
          throw new IOException(e);
        }
      }

      @Override
      public void close() throws IOException {
        try (batch) {
          db.write(unlogged, batch);
        } catch (RocksDBException e) {
          throw new IOException(e);
        }
      }
    };
  }

  @Override
  public void finish() throws IOException {
    try (FlushOptions wait = new FlushOptions().setWaitForFlush(true)) {
      db.flush(wait);
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
  }

  @Override
  public long get(long high, int low) throws IOException {
    return call(
        () -> {
          byte[] count = db.get(key(new byte[12], high, low));
          return count == null
              ? 0L
              : ByteBuffer.wrap(count).order(ByteOrder.LITTLE_ENDIAN).getLong();
        });
  }

  @Override
  public long bytes() throws IOException {
    return call(() -> db.getLongProperty("rocksdb.live-sst-files-size"));
  }

  @Override
  public void close() throws IOException {
    db.close();
    unlogged.close();
    options.close();
    MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
