package dev.dedupscan.internal.findings;

import com.google.common.base.Strings;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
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
  private final Multiset<NoteKind> counts = EnumMultiset.create(NoteKind.class);

  /** Fills each {@code %s} with the next argument. Returns the sentence if it was added. */
  public @Nullable String add(NoteKind kind, String template, Object... args) {
    String text = args.length == 0 ? template : Strings.lenientFormat(template, args);
    if (counts.count(kind) == Findings.LIST_LIMIT || kinds.putIfAbsent(text, kind) != null) {
      return null;
    }
    counts.add(kind);
    return text;
  }

  /** Each sentence with its kind, warnings first. */
  public Map<String, NoteKind> bySeverity() {
    List<Map.Entry<String, NoteKind>> notes = new ArrayList<>(kinds.entrySet());
    notes.sort(Comparator.comparing(note -> note.getValue().severity));
    return ImmutableMap.copyOf(notes);
  }

  public List<String> texts() {
    return List.copyOf(bySeverity().keySet());
  }
}
