import dev.dedupscan.internal.cli.Cli;
import dev.dedupscan.internal.cli.Terminal;
import dev.dedupscan.internal.core.util.Versions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** Run by the build: writes shell completion, and the man pages as AsciiDoc, into a folder. */
public final class Manual {
  private Manual() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    CommandLine root = new Cli(Terminal.ofProcess()).commandLine();
    Files.writeString(folder.resolve("completion"), AutoComplete.bash("dedupscan", root));

    // A page's foot has room for one line, and should not name the JDK that built it.
    String version = "dedupscan " + Versions.dedupscan();
    root.getCommandSpec().versionProvider(null).version(version);
    root.getSubcommands().values().forEach(command -> command.getCommandSpec().version(version));
    System.exit(
        ManPageGenerator.generateManPage(
            folder.resolve("asciidoc").toFile(),
            null,
            new boolean[0],
            true,
            root.getCommandSpec()));
  }
}
