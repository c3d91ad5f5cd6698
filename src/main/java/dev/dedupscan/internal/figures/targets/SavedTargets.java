package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.model.Fallback;
import dev.dedupscan.internal.core.model.FigureSettings;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.model.TargetSpec;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes the targets of a saved scan again, as they were defined when it was made. */
public final class SavedTargets {
  private SavedTargets() {}

  /** Whether the target can be made, and a scan with these cuts can serve it. */
  public static boolean isServed(TargetSpec spec, List<Fallback> fallbacks, Recording recording) {
    try {
      return Targets.formFor(Targets.of(spec), fallbacks, recording::holds) != null;
    } catch (InvalidSettingException namedInTheReport) {
      return false;
    }
  }

  /** The targets that the scan was asked for. One that it cannot serve is left out, with a note. */
  public static List<Target> of(ScanSummary scan, Notes notes) {
    List<Target> found = new ArrayList<>();
    for (TargetSpec spec : scan.request().targets()) {
      try {
        Target target = Targets.of(spec);
        if (Targets.formFor(target, scan.fallbacks(), scan.recording()::holds) != null) {
          found.add(target);
        } else {
          notes.add(
              NoteKind.FIGURE_LEFT_OUT,
              "Target %s is left out: its definition has changed, and now needs %s. Give the one that the scan used with -t.",
              spec.name(),
              target.cut().describe());
        }
      } catch (InvalidSettingException e) {
        notes.add(
            NoteKind.FIGURE_LEFT_OUT,
            "Target %s is left out: the scan has kept only its name, and its definition cannot be loaded here. Copy the file to this host, and give it with -t.",
            spec.name());
      }
    }
    FigureSettings now = Target.addParameters(new FigureSettings(Map.of()), found);
    for (FigureSettings.Mismatch changed : now.compare(scan.scans().get(0).settings())) {
      notes.add(
          NoteKind.OPTIONS_DIFFER,
          "The built-in defaults of %s have changed since the scan. It had %s, and is reported with %s.",
          changed.name(),
          changed.other(),
          changed.one());
    }
    return found;
  }
}
