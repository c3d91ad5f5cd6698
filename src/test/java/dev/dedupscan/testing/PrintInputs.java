package dev.dedupscan.testing;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.walk.ArgumentCheck;
import dev.dedupscan.internal.source.walk.ShareCheck;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.source.walk.Walker;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Prints what a walk finds, for tests that need another locale, user or standard input. */
public final class PrintInputs {
  private PrintInputs() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    Findings findings = new Findings(out::println);
    String backend = System.getProperty("backend");
    FileSystemAccess access =
        backend == null
            ? new FileSystemAccess(Backend.PLAIN, findings)
            : Backend.valueOf(backend).access(Backend.PLAIN, findings);
    Walk walk = new Walk(Backend.PORTABLE, Path.of(""), arguments);
    if (System.getProperty("list") != null) {
      walk.lists.add(Path.of(System.getProperty("list")));
    }
    if (ArgumentCheck.check(walk.options(), access)) {
      out.println("streams");
    }
    WalkContext context = Walk.context(findings, walk.volumes, () -> Path.of("scratch"));
    new Walker(
            walk.options(),
            access,
            new ShareCheck(access.system(), context),
            4,
            context,
            (file, mount) -> {
              Input input = file.asInput(access, walk.volumes);
              String text = new String(Walk.readAll(input.opener()), StandardCharsets.UTF_8);
              out.println(input.name() + " holds " + text);
            })
        .walk();
  }
}
