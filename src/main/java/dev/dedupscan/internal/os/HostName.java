package dev.dedupscan.internal.os;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** This machine's name, which labels a scan by default. */
public final class HostName {
  private HostName() {}

  public static String get() {
    try {
      // The JDK's way also resolves the name, which can wait seconds for DNS.
      Path kernel = Path.of("/proc/sys/kernel/hostname");
      return Files.isReadable(kernel)
          ? Files.readAllLines(kernel).get(0)
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException e) {
      return "localhost";
    }
  }
}
