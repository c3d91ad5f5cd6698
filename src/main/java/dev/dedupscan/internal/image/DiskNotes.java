package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.InputSink;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.partition.PartitionCheck;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Adds what a reader of the report should know about whole disks. It looks at a disk when a reader
 * opens it, so the walk does not wait.
 */
public final class DiskNotes implements InputSink {
  static final String UNTRIMMED =
      "Devices and disk images are counted with any deleted data that was never trimmed or zeroed. Run fstrim in the guest first to leave it out.";

  private final Findings findings;
  private final InputSink next;

  public DiskNotes(Findings findings, InputSink next) {
    this.findings = findings;
    this.next = next;
  }

  @Override
  public void accept(Path path, Input input) throws IOException {
    boolean certain =
        input.info().type() == FileInfo.Type.BLOCK_DEVICE || input.opener() instanceof ImageOpener;
    if (input.repeat()
        || input.isStream()
        || !(certain || ImageCandidates.hasSizeOfDisk(input.info().size()))) {
      next.accept(path, input);
      return;
    }
    Input.Opener inspecting =
        () -> {
          Content disk = input.opener().open();
          boolean partitioned = PartitionCheck.inspectIfPartitioned(input.name(), disk, findings);
          if (certain || partitioned || ImageCandidates.hasDiskName(path)) {
            findings.note(UNTRIMMED);
          }
          return disk;
        };
    next.accept(
        path,
        new Input(input.name(), input.place(), input.info(), input.volume(), false, inspecting));
  }
}
