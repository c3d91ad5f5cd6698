package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.ContentChannel;
import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.content.HeaderFields;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.os.SystemError;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarFile;

/**
 * An OVA: a tar archive of a machine's description and its disks, none of which may lead out of it.
 */
final class Appliance implements Locator {
  /** The headers of about 4,000 members. */
  private static final int HEADER_LIMIT = 2 * Sizes.MIB;

  /** These describe the disks, and are gone once the machine has been imported. */
  private static final Pattern DESCRIPTION = Pattern.compile("(?is).*\\.(ovf|mf|cert)");

  private final Map<Path, ImageFile> members = new LinkedHashMap<>();

  static boolean startsIn(ImageFile file, ByteBuffer head) {
    return file.member() == null
        && head.limit() >= Layer.SECTOR
        && HeaderFields.has(head, 257, "ustar")
        && (file.name().toLowerCase(Locale.ROOT).endsWith(".ova")
            || HeaderFields.text(head, 0, 100).toLowerCase(Locale.ROOT).contains(".ovf\0"));
  }

  /**
   * One chain for each disk or other file in it, but none for a member that a disk is read through.
   */
  static List<BackingChain> read(ImageFile file, FileAccess access, OpenFiles files)
      throws IOException {
    Appliance appliance = new Appliance();
    appliance.list(file, access);
    List<BackingChain> chains = new ArrayList<>();
    Set<ImageFile> used = new HashSet<>();
    for (Map.Entry<Path, ImageFile> member : appliance.members.entrySet()) {
      ImageFile image = member.getValue();
      if (!DESCRIPTION.matcher(image.name()).matches() && files.size(image) > 0) {
        chains.add(ChainReader.read(image, ImageFormat.of(image, files), files, appliance));
        used.addAll(chains.get(chains.size() - 1).parts());
      }
    }
    chains.removeIf(chain -> used.contains(chain.heads().get(0)));
    file.check(!chains.isEmpty(), "it is an OVA that holds no disk");
    return chains;
  }

  private void list(ImageFile file, FileAccess access) throws IOException {
    try (Content bytes = file.open(access)) {
      ContentChannel channel = new ContentChannel(bytes);
      channel.allow(HEADER_LIMIT);
      for (TarArchiveEntry entry : entriesIn(file, channel)) {
        file.check(entry.isCheckSumOK(), "the header of a member fails its checksum");
        if (entry.isSparse()) {
          throw file.unsupported("an OVA with a sparse member");
        }
        if (entry.isFile()) {
          ImageFile.Member member =
              new ImageFile.Member(entry.getName(), entry.getDataOffset(), entry.getSize());
          members.put(file.reference(entry.getName()).normalize(), file.with(member));
        }
      }
    }
  }

  private static List<TarArchiveEntry> entriesIn(ImageFile file, ContentChannel channel)
      throws IOException {
    try (TarFile tar = new TarFile(channel, Layer.SECTOR, Layer.SECTOR, "UTF-8", true)) {
      return tar.getEntries();
    } catch (SystemError e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw file.damaged("its members cannot be listed (" + Failures.reason(e) + ")");
    }
  }

  @Override
  public Found follow(ImageFile top, Found from, Path name) throws IOException {
    Path own = from.part().reference(Objects.requireNonNull(from.part().member()).name());
    ImageFile member = members.get(own.resolveSibling(name).normalize());
    if (member == null) {
      throw (IOException)
          from.part()
              .refused("refers to '" + PathNames.name(name) + "', which is not in the OVA")
              .initCause(new NoSuchFileException(PathNames.name(name)));
    }
    return new Found(member, member.path());
  }
}
