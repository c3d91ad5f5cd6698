package dev.dedupscan.internal.source.image;

import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.ContentChannel;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.content.Zeros;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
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

  private static final Pattern CHUNK = Pattern.compile("(?s)(.+)\\.(\\d{9})");
  private static final Pattern LISTED_FILE =
      Pattern.compile("<(?:\\w++:)?File\\s[^<>]*?href\\s*+=\\s*+[\"'](?!\\w++://)");
  private static final int DESCRIPTION_LIMIT = 4 * Sizes.MIB;

  private final Map<Location, ImageFile> members = new LinkedHashMap<>();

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
    appliance.checkAgainstDescription(file, files);
    List<BackingChain> chains = new ArrayList<>();
    Set<ImageFile> used = new HashSet<>();
    for (Map.Entry<Location, ImageFile> member : appliance.members.entrySet()) {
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
      long end = 0;
      for (TarArchiveEntry entry : entriesIn(file, channel)) {
        file.check(entry.isCheckSumOK(), "the header of a member fails its checksum");
        if (entry.isSparse()) {
          throw file.refused(
              "is an OVA with a sparse member, so unpack it with tar and scan its disks");
        }
        if (entry.isFile()) {
          add(file, entry);
        }
        end = Sizes.roundUp(entry.getDataOffset() + entry.getSize(), Layer.SECTOR);
      }
      // The library takes a header that is zeroed or cut short for the end of the archive.
      ByteBuffer rest =
          Structures.read(
              bytes,
              Math.min(end, bytes.size()),
              (int) Longs.constrainToRange(bytes.size() - end, 0, 64 * Sizes.KIB));
      file.check(
          Zeros.all(rest, 0, rest.limit()), "the header of a member is missing or cut short");
    }
  }

  private void add(ImageFile file, TarArchiveEntry entry) throws ImageException {
    Matcher chunk = CHUNK.matcher(entry.getName());
    String name = chunk.matches() ? chunk.group(1) : entry.getName();
    Location path = file.reference(name).normalize();
    ImageFile before = chunk.matches() ? members.get(path) : null;
    List<Mapping.Segment> chunks =
        new ArrayList<>(
            before == null ? List.of() : Objects.requireNonNull(before.member()).chunks());
    file.check(
        !chunk.matches() || Integer.parseInt(chunk.group(2)) == chunks.size(),
        "a chunk of a member is missing");
    chunks.add(Mapping.Segment.linear(entry.getDataOffset(), entry.getSize()));
    members.put(path, file.with(new ImageFile.Member(name, chunks)));
  }

  /** An archive that ends between two members looks whole, but its description lists more files. */
  private void checkAgainstDescription(ImageFile file, OpenFiles files) throws IOException {
    long held =
        members.values().stream()
            .filter(member -> !DESCRIPTION.matcher(member.name()).matches())
            .count();
    for (ImageFile member : members.values()) {
      if (member.name().toLowerCase(Locale.ROOT).endsWith(".ovf")) {
        ByteBuffer text =
            files.structure(
                member,
                0,
                (int) Math.min(DESCRIPTION_LIMIT, files.size(member)),
                "the description");
        long listed =
            LISTED_FILE.matcher(HeaderFields.text(text, 0, text.limit())).results().count();
        file.check(
            listed <= held,
            "it holds fewer files than its description lists, so it may be cut short");
        return;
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
  public Found follow(ImageFile top, Found from, Location name) throws IOException {
    Location own = from.part().reference(Objects.requireNonNull(from.part().member()).name());
    ImageFile member = members.get(own.resolveSibling(name).normalize());
    if (member == null) {
      throw (IOException)
          from.part()
              .refused("refers to '" + name.name() + "', which is not in the OVA")
              .initCause(new NoSuchFileException(name.name()));
    }
    return new Found(member, member.path());
  }
}
