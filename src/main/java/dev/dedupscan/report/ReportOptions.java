package dev.dedupscan.report;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a {@link ReportFormat} presents a report. Immutable: each method returns a changed copy. */
public final class ReportOptions {
  /** No title, the whole text report, and no capacity plan but that of a ZFS mirror or RAID-Z. */
  public static final ReportOptions DEFAULT = new ReportOptions(null, true, null);

  private static final int MAX_TITLE = 200;

  private final @Nullable String title;
  private final boolean details;
  private final @Nullable Sizing sizing;

  private ReportOptions(@Nullable String title, boolean details, @Nullable Sizing sizing) {
    this.title = title;
    this.details = details;
    this.sizing = sizing;
  }

  /** Heads the report with up to 200 characters. */
  public ReportOptions withTitle(String text) {
    checkArgument(
        !text.isBlank() && text.strip().length() <= MAX_TITLE,
        "a title has 1 to %s characters",
        MAX_TITLE);
    return new ReportOptions(text.strip(), details, sizing);
  }

  /** Whether the text report goes on after its first screen. Other formats always do. */
  public ReportOptions withDetails(boolean all) {
    return new ReportOptions(title, all, sizing);
  }

  /** Adds the capacity to buy. */
  public ReportOptions withSizing(Sizing plan) {
    return new ReportOptions(title, details, Objects.requireNonNull(plan));
  }

  /** The title, if one was given. */
  public @Nullable String title() {
    return title;
  }

  /** Whether the text report is whole. */
  public boolean details() {
    return details;
  }

  /** The sizing, if one was given. */
  public @Nullable Sizing sizing() {
    return sizing;
  }
}
