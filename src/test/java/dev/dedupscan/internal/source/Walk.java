package dev.dedupscan.internal.source;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** One walk, set up and inspected by a test. Paths are given and shown relative to a base. */
final class Walk {
  final Findings findings = new Findings(ignored -> {});
  final VolumeNames volumes = new VolumeNames();
  final List<Input> inputs = new ArrayList<>();
  final List<Path> paths = new ArrayList<>();
  final List<Path> lists = new ArrayList<>();
  final List<String> excludes = new ArrayList<>();
  final List<Path> own = new ArrayList<>();
  final FileSystemAccess access;
  boolean oneFileSystem;
  boolean skipNothing;
  long minSize;
  VolumeMode mode = VolumeMode.NONE;
  Predicate<Path> filter = path -> true;
  InputSink observer = (path, input) -> {};

  private final Path base;

  Walk(Backend backend, Path base, String... arguments) {
    this.base = base;
    access = backend.access(Backend.PLAIN, findings);
    for (String argument : arguments) {
      paths.add(base.resolve(argument));
    }
  }

  /** Creates files that hold their own path, and directories where the path ends in a slash. */
  static void create(Path base, String... paths) throws IOException {
    for (String path : paths) {
      Path file = base.resolve(path);
      Files.createDirectories(path.endsWith("/") ? file : file.getParent());
      if (!path.endsWith("/")) {
        Files.writeString(file, path);
      }
    }
  }

  static byte[] readAll(Input.Opener opener) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocate(10_000);
    try (Content content = opener.open()) {
      while (content.read(buffer.clear(), all.size()) > 0) {
        all.write(buffer.array(), 0, buffer.position());
      }
    }
    return all.toByteArray();
  }

  WalkOptions options() {
    return new WalkOptions(
        paths, lists, excludes, oneFileSystem, minSize, skipNothing, mode, filter, own);
  }

  boolean check() {
    return Walker.check(options(), access);
  }

  Walk run() throws IOException {
    Scratch scratch = () -> base.resolve("scratch-" + UUID.randomUUID());
    new Walker(options(), access, findings, volumes, scratch)
        .walk(
            (path, input) -> {
              inputs.add(input);
              observer.accept(path, input);
            });
    return this;
  }

  List<String> names() {
    return inputs.stream().map(input -> relative(input.name())).toList();
  }

  List<String> volumeNames() {
    return volumes.names().stream().map(this::relative).toList();
  }

  Map<String, Long> skipped() {
    return findings.summary().skipped();
  }

  String relative(String name) {
    return name.replace(base + "/", "");
  }
}
