package dev.dedupscan.internal.core.findings;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Shows a scan's errors and notes as they arise: each once, and only a few notes of each kind.
 * Thread-safe.
 */
public final class NotePrinter {

  /** So many notes of one kind are shown. The report counts the others. */
  private static final int NOTES_OF_A_KIND = 5;

  private final Consumer<String> warnings;

  @GuardedBy("this")
  private final Map<NoteKind, Set<String>> shown = new EnumMap<>(NoteKind.class);

  public NotePrinter(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  void error(String path, String message) {
    warnings.accept("cannot read " + path + ": " + message);
  }

  /** The listener is the user's code, so it is called outside the lock. */
  void note(NoteKind kind, String sentence) {
    if (isToBeShown(kind, sentence)) {
      warnings.accept(sentence);
    }
  }

  private synchronized boolean isToBeShown(NoteKind kind, String sentence) {
    Set<String> ofKind = shown.computeIfAbsent(kind, first -> new HashSet<>());
    return ofKind.size() < NOTES_OF_A_KIND && ofKind.add(sentence);
  }
}
