package dev.dedupscan.testing;

import dev.dedupscan.spi.ScanListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps the warnings that it hears. */
public final class Warnings implements ScanListener {
  public final List<String> heard = new CopyOnWriteArrayList<>();

  @Override
  public void onWarning(String message) {
    heard.add(message);
  }
}
