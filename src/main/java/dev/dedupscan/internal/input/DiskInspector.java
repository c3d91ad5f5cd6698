package dev.dedupscan.internal.input;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.image.ImageCandidates;
import dev.dedupscan.internal.partition.PartitionCheck;
import java.io.IOException;

/**
 * Looks at whole disks, and adds what a reader of the report should know about them. It does so
 * when a reader opens the disk, so nothing waits for it.
 */
public record DiskInspector(Findings findings, Input.Sink next) implements Input.Sink {
  public static final String UNTRIMMED =
      "Devices and disk images are counted with any deleted data that was never trimmed or zeroed. Run fstrim in the guest first to leave it out.";

  @Override
  public void accept(Input input) throws IOException {
    boolean certain = input.kind() == Input.Kind.DEVICE || input.kind() == Input.Kind.VIRTUAL_DISK;
    if (input.alias() || !(certain || ImageCandidates.hasSizeOfDisk(input.size()))) {
      next.accept(input);
      return;
    }
    Input.Opener inspecting =
        () -> {
          Content disk = input.opener().open();
          boolean partitioned = PartitionCheck.inspect(input.name(), disk, findings);
          if (certain
              || partitioned
              || ImageCandidates.hasDiskName(input.name())
                  && PartitionCheck.holdsFileSystem(disk)) {
            findings.note(NoteKind.DELETED_DATA, UNTRIMMED);
          }
          return disk;
        };
    next.accept(input.withOpener(inspecting));
  }
}
