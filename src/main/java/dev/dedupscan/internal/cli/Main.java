package dev.dedupscan.internal.cli;

/** The entry point of the executable jar. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    WarmUp.start(args);
    System.exit(new Cli(Terminal.ofProcess()).run(args));
  }
}
