package dev.dedupscan.internal.core.findings;

import com.google.common.base.Strings;
import dev.dedupscan.report.NoteGroup;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sentences for a report, each once. Each kind lists its first hundred and counts the rest, so that
 * many notes of one kind cannot push out another. Not thread-safe.
 */
public final class Notes implements Serializable {
  private final Map<NoteKind, Set<String>> listed = new EnumMap<>(NoteKind.class);
  private final Map<NoteKind, Long> unlisted = new EnumMap<>(NoteKind.class);

  /** The notes of one kind. */
  public record Group(NoteKind kind, long count, List<String> sentences) implements NoteGroup {
    @Override
    public String code() {
      return kind.code;
    }

    @Override
    public boolean isWarning() {
      return kind.severity == NoteKind.Severity.WARNING;
    }
  }

  /** Fills each {@code %s} with the next argument. Returns the sentence unless it is known. */
  public @Nullable String add(NoteKind kind, String template, Object... args) {
    String text = args.length == 0 ? template : Strings.lenientFormat(template, args);
    Set<String> texts = listed.computeIfAbsent(kind, first -> new LinkedHashSet<>());
    if (texts.contains(text)) {
      return null;
    }
    if (texts.size() < Findings.LIST_LIMIT) {
      texts.add(text);
    } else {
      addUnlisted(kind, 1);
    }
    return text;
  }

  /** Counts notes whose sentences are not known. */
  public void addUnlisted(NoteKind kind, long count) {
    unlisted.put(kind, unlisted.getOrDefault(kind, 0L) + count);
  }

  public Notes addAll(List<Group> groups) {
    for (Group group : groups) {
      long sum = count(group.kind) + group.count;
      for (String text : group.sentences) {
        add(group.kind, text);
      }
      // Where not all sentences are known, none is taken for a repeat.
      if (group.count > group.sentences.size()) {
        addUnlisted(group.kind, sum - count(group.kind));
      }
    }
    return this;
  }

  long count(NoteKind kind) {
    return listed.getOrDefault(kind, Set.of()).size() + unlisted.getOrDefault(kind, 0L);
  }

  /** In the order of {@link NoteKind}, which has the warnings first. */
  public List<Group> groups() {
    List<Group> groups = new ArrayList<>();
    for (Map.Entry<NoteKind, Set<String>> kind : listed.entrySet()) {
      groups.add(new Group(kind.getKey(), count(kind.getKey()), List.copyOf(kind.getValue())));
    }
    return groups;
  }

  public List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (Set<String> ofOneKind : listed.values()) {
      texts.addAll(ofOneKind);
    }
    return texts;
  }
}
