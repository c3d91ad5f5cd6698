package dev.dedupscan.internal.findings;

import com.google.common.base.Strings;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sentences for a report, each once. The limit holds for each kind apart, so that many notes of one
 * kind cannot push out another. Not thread-safe.
 */
public final class Notes implements Serializable {
  private final Map<String, NoteKind> kinds = new LinkedHashMap<>();
  private final Map<NoteKind, Integer> counts = new HashMap<>();

  /** Fills each {@code %s} with the next argument. Returns the sentence if it was added. */
  public @Nullable String add(NoteKind kind, String template, Object... args) {
    String text = args.length == 0 ? template : Strings.lenientFormat(template, args);
    int count = counts.getOrDefault(kind, 0);
    if (count == Findings.LIST_LIMIT || kinds.putIfAbsent(text, kind) != null) {
      return null;
    }
    counts.put(kind, count + 1);
    return text;
  }

  /** Each sentence with its kind, warnings first. */
  public Map<String, NoteKind> bySeverity() {
    Map<String, NoteKind> sorted = new LinkedHashMap<>();
    for (NoteKind.Severity severity : NoteKind.Severity.values()) {
      for (Map.Entry<String, NoteKind> note : kinds.entrySet()) {
        if (note.getValue().severity == severity) {
          sorted.put(note.getKey(), note.getValue());
        }
      }
    }
    return sorted;
  }

  public List<String> texts() {
    return List.copyOf(bySeverity().keySet());
  }
}
