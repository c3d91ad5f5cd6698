package dev.dedupscan.internal.block;

/**
 * Loads {@code jdk.incubator.vector}, which a JVM leaves out unless asked.
 *
 * <p>Asking with {@code --add-modules} works, but prints a warning and slows every start. So the
 * executable jar's manifest exports {@code jdk.internal.module} instead, and the module is loaded
 * when first wanted, by the call with which the JVM loads its own agents' modules. With neither, as
 * in most programs that embed the library, there are no lanes.
 */
final class VectorModule implements Sha1Chooser.Machine {
  private static final String NAME = "jdk.incubator.vector";
  private static final String LOADER_PACKAGE = "jdk.internal.module";

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public int lanes() {
    return mayGain() && open() ? Sha1Rounds.LANES : 0;
  }

  @Override
  public Fingerprinter newLanes() {
    return new Sha1Lanes();
  }

  /** ARM has SHA instructions and narrow vectors, and no vector code is fast without C2. */
  private static boolean mayGain() {
    String processor = System.getProperty("os.arch", "");
    String mode = System.getProperty("java.vm.info", "");
    return (processor.equals("amd64") || processor.equals("x86_64"))
        && mode.startsWith("mixed mode")
        && !mode.contains("emulated-client");
  }

  /** Returns whether the module's classes can now be used. */
  static boolean open() {
    if (ModuleLayer.boot().findModule(NAME).isPresent()) {
      return true;
    }
    Module own = VectorModule.class.getModule();
    if (!Object.class.getModule().isExported(LOADER_PACKAGE, own)) {
      return false;
    }
    try {
      Class<?> loader = Class.forName(LOADER_PACKAGE + ".Modules");
      own.addReads((Module) loader.getMethod("loadModule", String.class).invoke(null, NAME));
      return true;
    } catch (ReflectiveOperationException e) {
      // This runtime was linked without the module, or loads modules in another way.
      return false;
    }
  }
}
