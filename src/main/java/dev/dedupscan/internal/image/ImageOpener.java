package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.content.Input;
import java.util.List;

/** Opens the guest's view of an image. Its type tells later stages that an input was decoded. */
record ImageOpener(List<Layer> layers, FileAccess access) implements Input.Opener {
  @Override
  public Content open() {
    return new VirtualDisk(layers, access);
  }
}
