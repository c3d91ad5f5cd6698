package dev.dedupscan;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] COMMAND_LINE = {"..internal.cli..", "..internal.spark.."};

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(Scan.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void packagesImportOnlyThoseBelowThemInTheDocs() throws IOException {
    String page = Files.readString(Path.of("docs/architecture.md"));
    String table =
        page.substring(page.indexOf("## Packages"), page.indexOf("## Where a change goes"));
    List<String> order =
        Pattern.compile("(?m)^\\| `([a-z.]+)` \\|")
            .matcher(table)
            .results()
            .map(row -> row.group(1))
            .toList();
    Set<String> packages = new TreeSet<>(Set.of("spark"));
    Set<String> upward = new TreeSet<>();
    for (JavaClass type : CLASSES) {
      packages.add(shortName(type));
      for (Dependency use : type.getDirectDependenciesFromSelf()) {
        JavaClass used = use.getTargetClass().getBaseComponentType();
        if (used.getName().startsWith("dev.dedupscan.")
            && order.indexOf(shortName(used)) < order.indexOf(shortName(type))) {
          upward.add(type.getSimpleName() + " -> " + shortName(used));
        }
      }
    }
    assertThat(order).containsExactlyInAnyOrderElementsOf(packages);
    assertThat(upward).containsExactly("ReportFormat -> render");
  }

  private static String shortName(JavaClass type) {
    return type.getPackageName().replaceFirst("^dev\\.dedupscan\\.(internal\\.)?", "");
  }

  @Test
  void theLibraryNeverPrintsExitsOrNeedsPicocli() {
    noClasses()
        .that()
        .resideOutsideOfPackages(COMMAND_LINE)
        .should(ACCESS_STANDARD_STREAMS)
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("picocli..")
        .check(CLASSES);
  }

  @Test
  void staticFieldsAreFinal() {
    fields().that().areStatic().should().beFinal().check(CLASSES);
  }

  @Test
  void oneClassTouchesRawMemory() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(NativeMemory(\\$.*)?|ForeignCalls)")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("sun\\.misc\\.Unsafe|.*\\.ForeignCalls")
        .check(CLASSES);
  }
}
