package dev.dedupscan.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.Inventory;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.walk.ShareCheck;
import dev.dedupscan.internal.source.walk.SnapshotFolders;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Lists some directories, yielding what is in them and, last, a {@link TaskSummary}. */
final class ListTask extends AbstractIterator<Tuple2<Integer, String>> {
  static final int FILE = 0;
  static final int DIRECTORY = 1;
  static final int SUMMARY = 2;

  private static final Pattern IMAGE = Pattern.compile("(?is).*\\.(qcow2?|vmdk|a?vhdx?|vdi|ova)");
  private static final String IMAGE_NOTE =
      "Some files are named like disk images. On Spark they are read as plain files, not as their guests see them.";

  private final ClusterConfig config;
  private final Iterator<String> given;
  private final boolean descend;
  private final TaskAttempt attempt;
  private final NameRules rules;

  private final Storages storages;
  private final TaskSummary learned = new TaskSummary();
  private final Findings findings = learned.findings;
  private final Deque<ListedPath> pending = new ArrayDeque<>();
  private @Nullable Open open;
  private long entryBytes;
  private boolean summarized;

  private record Open(ListedPath directory, Storage.Children children) {}

  /**
   * Starts from {@code given}, which may also hold arguments that are files.
   *
   * @param descend whether to list subdirectories too, instead of yielding them
   */
  ListTask(ClusterConfig config, Iterator<String> given, boolean descend) {
    this.config = config;
    this.given = given;
    this.descend = descend;
    this.attempt = new TaskAttempt(config);
    this.rules = config.filter().nameRules();
    this.storages = new Storages(config.hadoop().value(), findings);
    attempt.<Closeable>own(this::closeDirectory);
  }

  @Override
  protected @Nullable Tuple2<Integer, String> computeNext() {
    while (open != null || !pending.isEmpty() || given.hasNext()) {
      attempt.checkNotKilled();
      ListedPath found = open != null ? nextChild(open) : start();
      if (found == null) {
        continue;
      }
      if (!found.entry().isDirectory()) {
        if (admit(found.entry())) {
          return new Tuple2<>(FILE, Serialization.json(found));
        }
      } else if (descend) {
        pending.push(found);
      } else {
        learned.directories++;
        return new Tuple2<>(DIRECTORY, Serialization.json(found));
      }
    }
    if (summarized) {
      return endOfData();
    }
    summarized = true;

    return new Tuple2<>(SUMMARY, learned.toText());
  }

  /** Opens the next directory, or returns the next argument if that is a file. */
  private @Nullable ListedPath start() {
    ListedPath found =
        pending.isEmpty() ? Serialization.parse(given.next(), ListedPath.class) : pending.pop();
    FileEntry entry = found.entry();
    if (found.below().isEmpty()
        && skips(config.nameOf(found), entry.real(), "", entry.isDirectory())) {
      return null;
    }
    if (!entry.isDirectory()) {
      return found;
    }
    try {
      entryBytes = 0;
      open = new Open(found, storages.of(entry.uri()).list(entry));

    } catch (IOException e) {
      report(config.nameOf(found), e);
    }
    return null;
  }

  private @Nullable ListedPath nextChild(Open listing) {
    try {
      Storage.Child child = listing.children.next();
      if (child != null) {
        entryBytes += Inventory.entryBytes(child.name().getBytes(StandardCharsets.UTF_8).length);
        return lookAt(listing.directory, child);
      }
      findings.directory(entryBytes);
      if (entryBytes == 0 && listing.directory.below().isEmpty()) {
        ShareCheck.noteEmpty(findings, config.nameOf(listing.directory));
      }
    } catch (IOException e) {
      report(config.nameOf(listing.directory), e);
    }
    closeDirectory();
    return null;
  }

  private @Nullable ListedPath lookAt(ListedPath parent, Storage.Child child) {
    String below = parent.below().isEmpty() ? child.name() : parent.below() + "/" + child.name();
    String name = config.roots().get(parent.root()).name(below);
    if (skips(name, child.real(), below, false)) {
      return null;
    }
    try {
      FileEntry entry = child.lookUp().entry();
      return entry.isDirectory() && skips(name, child.real(), below, true)
          ? null
          : new ListedPath(parent.root(), below, entry);
    } catch (IOException e) {
      report(name, e);
      return null;
    }
  }

  private boolean skips(String name, String real, String below, boolean directory) {
    Findings.Skip reason = rules.judge(name, real, below, directory);
    if (reason == Findings.Skip.SNAPSHOT) {
      SnapshotFolders.noteSkipped(findings, name);
    }
    return skip(reason);
  }

  private boolean admit(FileEntry file) {
    if (skip(reasonToSkip(file))) {
      return false;
    }
    learned.weight += TaskSplitter.weight(file);
    if (file.size() > 0) {
      learned.marks.add(file.inode(), file.size(), file.modified());
    }
    if (IMAGE.matcher(file.name()).matches()) {
      findings.note(NoteKind.IMAGE_NOT_DECODED, IMAGE_NOTE);
    }
    return true;
  }

  private Findings.@Nullable Skip reasonToSkip(FileEntry file) {
    if (file.type() != FileInfo.Type.FILE) {
      return file.type() == FileInfo.Type.LINK ? Findings.Skip.LINK : Findings.Skip.SPECIAL;
    }
    if (config.ownFiles().contains(file.uri())) {
      return Findings.Skip.OWN_FILE;
    }
    return file.size() < config.filter().minSize() ? Findings.Skip.TOO_SMALL : null;
  }

  private boolean skip(Findings.@Nullable Skip reason) {
    if (reason != null) {
      findings.skip(reason);
    }
    return reason != null;
  }

  private void report(String name, IOException fault) {
    findings.error(name, attempt.accept(name, fault), 0);
  }

  private void closeDirectory() {
    Open closing = open;
    open = null;
    try {
      if (closing != null) {
        closing.children.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
