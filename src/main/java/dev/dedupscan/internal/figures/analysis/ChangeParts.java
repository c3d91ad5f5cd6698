package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.report.Figure;

/** The figures of a change from which all others follow. */
record ChangeParts(
    Figure older, Figure newer, Figure both, Figure kept, Figure added, Figure removed) {
  static ChangeParts exact(long older, long newer, long both) {
    long bounded = bounded(older, newer, both);
    return exact(older, newer, bounded, bounded - older, bounded - newer);
  }

  /** For a target that packs, where the parts need not add up to the totals. */
  static ChangeParts exact(long older, long newer, long both, long added, long removed) {
    long lost = Math.min(older, removed);
    return new ChangeParts(
        Figure.exact(older),
        Figure.exact(newer),
        Figure.exact(bounded(older, newer, both)),
        Figure.exact(older - lost),
        Figure.exact(Math.min(newer, added)),
        Figure.exact(lost));
  }

  private static long bounded(long older, long newer, long both) {
    return Math.max(Math.max(older, newer), Math.min(older + newer, both));
  }

  /**
   * Each was estimated by itself, so their values are moved to agree, and an interval widens to
   * hold its value.
   */
  static ChangeParts estimated(
      Figure older, Figure newer, Figure kept, Figure added, Figure removed) {
    Figure both = older.plus(added);
    long most = Math.min(older.value(), newer.value());
    return new ChangeParts(
        older,
        newer,
        movedTo(both, Math.max(both.value(), newer.value())),
        movedTo(
            atMost(atMost(kept, older), newer),
            Math.max(0, Math.min(most, older.value() - removed.value()))),
        atMost(added, newer),
        atMost(removed, older));
  }

  private static Figure movedTo(Figure figure, long value) {
    return new Figure(value, Math.min(figure.low(), value), Math.max(figure.high(), value), true);
  }

  private static Figure atMost(Figure part, Figure whole) {
    long value = Math.min(part.value(), whole.value());
    return new Figure(
        value, Math.min(part.low(), value), Math.min(part.high(), whole.high()), true);
  }
}
