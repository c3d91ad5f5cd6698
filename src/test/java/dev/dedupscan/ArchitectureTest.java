package dev.dedupscan;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] COMMAND_LINE = {"..internal.cli..", "..internal.spark.."};

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(Scan.class.getProtectionDomain().getCodeSource().getLocation());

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
