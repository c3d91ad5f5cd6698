package dev.dedupscan.internal.source.image;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text that lists a VMDK's extents and names its parent.
 *
 * @param ids the CID, which changes whenever the disk is written to, and VirtualBox's identifier
 */
record VmdkDescriptor(List<Extent> extents, Set<String> ids, Layer.@Nullable Base parent) {
  static final int LENGTH_LIMIT = 4 * Sizes.MIB;

  /** What a CID starts with as an identifier. */
  static final String CID = "cid:";

  private static final Set<String> NO_PARENT = Set.of(CID + "ffffffff");
  private static final Set<String> FLAT_TYPES = Set.of("FLAT", "VMFS");
  private static final Set<String> SPARSE_TYPES = Set.of("SPARSE", "VMFSSPARSE", "SESPARSE");
  private static final String BYTE_ORDER_MARK = "\357\273\277";
  private static final Pattern OPENING =
      Pattern.compile("(?i)#\\h*+Disk\\h++Descriptor\\h*+File|(?:createType|parentCID)\\h*+=");
  private static final Pattern ACCESS = Pattern.compile("(?i)(?:RW|RDONLY|NOACCESS)\\h");
  private static final Pattern SETTING =
      Pattern.compile("([\\w.-]++)\\h*+=\\h*+(.*+)", Pattern.DOTALL);
  private static final Pattern EXTENT =
      Pattern.compile(
          "(?i)(?:RW|RDONLY)\\h++(\\d{1,18})\\h++(\\w++)(?:\\h++\"([^\"]++)\"(?:\\h++(\\d{1,18}))?)?\\h*+(?:#.*+)?");

  /**
   * One line of the extent list.
   *
   * @param file null for an extent of zeros
   * @param start where a flat extent's bytes begin in its file
   */
  record Extent(long size, @Nullable Location file, boolean sparse, long start) {}

  /** Whether the file starts with comments and settings, one of them special to descriptors. */
  static boolean startsIn(ByteBuffer head) {
    // Dropping NULs and byte order marks lets a UTF-16 descriptor match, for a clear refusal.
    String text = text(head).replace("\377\376", "").replace("\376\377", "").replace("\0", "");
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next().strip();
      if (OPENING.matcher(line).lookingAt()) {
        return true;
      }
      if (!isComment(line) && !SETTING.matcher(line).matches()) {
        return false;
      }
    }
    return false;
  }

  static VmdkDescriptor read(ImageFile part, OpenFiles files, long offset, long length)
      throws IOException {
    part.check(length <= LENGTH_LIMIT, "its descriptor is longer than the limit of 4 MiB");
    String text = text(files.structure(part, offset, (int) length, "the descriptor"));
    int padding = text.indexOf(0);
    if (padding >= 0 && padding < 4) {
      throw part.refused("has a descriptor in UTF-16 or binary, which should be saved as UTF-8");
    }
    Map<String, String> settings = new HashMap<>();
    List<String> extentLines = new ArrayList<>();
    Iterator<String> lines = (padding < 0 ? text : text.substring(0, padding)).lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next().strip();
      Matcher setting = SETTING.matcher(line);
      if (setting.matches()) {
        settings.put(setting.group(1).toLowerCase(Locale.ROOT), unquoted(setting.group(2)));
      } else if (ACCESS.matcher(line).lookingAt()) {
        extentLines.add(line);
      } else if (!isComment(line)) {
        throw part.damaged(
            "line " + number + " of its descriptor is neither a setting nor an extent");
      }
    }
    if (settings.containsKey("encryption.keysafe") || settings.containsKey("encryption.data")) {
      throw part.refused("is encrypted");
    }
    part.check(!extentLines.isEmpty(), "its descriptor lists no extent");
    String encoding = settings.getOrDefault("encoding", "UTF-8");
    List<Extent> extents = new ArrayList<>();
    for (String line : extentLines) {
      extents.add(extent(part, line, encoding));
    }
    Set<String> ids =
        Sets.union(
            id(part, settings.get("cid")), Layer.guid(settings.getOrDefault("ddb.uuid.image", "")));
    return new VmdkDescriptor(extents, Set.copyOf(ids), parent(part, settings, encoding));
  }

  private static Extent extent(ImageFile part, String line, String encoding) throws ImageException {
    Matcher extent = EXTENT.matcher(line);
    if (!extent.matches()) {
      throw unreadable(part, line);
    }
    long size = Layer.checkedSize(part, Long.parseLong(extent.group(1)), Layer.SECTOR);
    String type = extent.group(2).toUpperCase(Locale.ROOT);
    if (type.equals("ZERO")) {
      return new Extent(size, null, false, 0);
    }
    if (!FLAT_TYPES.contains(type) && !SPARSE_TYPES.contains(type)) {
      throw part.unsupported("a VMDK with an extent of type " + shortened(type));
    }
    if (extent.group(3) == null) {
      throw unreadable(part, line);
    }
    long sector = extent.group(4) == null ? 0 : Long.parseLong(extent.group(4));
    Location file = fileName(part, extent.group(3), encoding);
    return new Extent(
        size, file, SPARSE_TYPES.contains(type), Layer.checkedSize(part, sector, Layer.SECTOR));
  }

  private static ImageException unreadable(ImageFile part, String line) {
    return part.damaged(
        "the extent '" + shortened(line) + "' is not of the form RW 2048 FLAT \"name\" 0");
  }

  private static Layer.@Nullable Base parent(
      ImageFile part, Map<String, String> settings, String encoding) throws ImageException {
    Set<String> cid = id(part, settings.get("parentcid"));
    String hint = settings.getOrDefault("parentfilenamehint", "");
    if (!hint.isEmpty()) {
      return new Layer.Base(List.of(fileName(part, hint, encoding)), ImageFormat.VMDK, cid);
    }
    // VirtualBox names a parent only by its own identifier, and has left one in some disks that it
    // exported.
    boolean exported = "streamOptimized".equalsIgnoreCase(settings.get("createtype"));
    Set<String> guid = Layer.guid(exported ? "" : settings.getOrDefault("ddb.uuid.parent", ""));
    part.check(
        !guid.isEmpty() || cid.isEmpty() || cid.equals(NO_PARENT),
        "it has a parentCID but no parentFileNameHint");
    return guid.isEmpty() ? null : new Layer.Base(List.of(), null, guid);
  }

  private static Set<String> id(ImageFile part, @Nullable String hex) throws ImageException {
    try {
      return hex == null ? Set.of() : Set.of(CID + Long.toHexString(Long.parseLong(hex, 16)));
    } catch (NumberFormatException e) {
      throw part.damaged("its CID or parentCID is not a hexadecimal number");
    }
  }

  private static Location fileName(ImageFile part, String raw, String encoding)
      throws ImageException {
    if (CharMatcher.ascii().matchesAllOf(raw)) {
      return part.reference(raw);
    }
    try {
      // VMware has a name of its own for the Korean code page.
      Charset charset =
          Charset.forName(
              encoding.equalsIgnoreCase("windows-949-2000") ? "x-windows-949" : encoding);
      return part.reference(new String(raw.getBytes(StandardCharsets.ISO_8859_1), charset));
    } catch (IllegalArgumentException unknownCharset) {
      throw part.unsupported("a VMDK in the encoding '" + shortened(encoding) + "'");
    }
  }

  /** One character for each byte, since the text itself names its encoding. */
  private static String text(ByteBuffer bytes) {
    String text = HeaderFields.text(bytes, 0, bytes.limit());
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(BYTE_ORDER_MARK.length()) : text;
  }

  private static boolean isComment(String line) {
    return line.isEmpty() || line.startsWith("#");
  }

  private static String unquoted(String value) {
    int close = value.indexOf('"', 1);
    return value.startsWith("\"") && close > 0 ? value.substring(1, close) : value;
  }

  private static String shortened(String text) {
    return text.length() <= 100 ? text : text.substring(0, 100) + "...";
  }
}
