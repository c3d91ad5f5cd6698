package dev.dedupscan.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.model.FileMarks;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.walk.NameRules;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Lists some directories, yielding what is in them and, last, an {@link TaskSummary}. */
final class ListTask extends AbstractIterator<Tuple2<Integer, String>> {
  static final int FILE = 0;
  static final int DIRECTORY = 1;
  static final int ACCOUNT = 2;

  private static final Pattern IMAGE = Pattern.compile("(?is).*\\.(qcow2?|vmdk|vhdx?)");
  private static final String IMAGE_NOTE =
      "Some files are named like disk images. On Spark they are read as plain files, not as their guests see them.";

  private final ClusterConfig job;
  private final Iterator<String> given;
  private final boolean descend;
  private final TaskAttempt attempt;
  private final NameRules rules;
  private final Findings findings = TaskSummary.newFindings();
  private final Storages storages;
  private final TaskSummary account = new TaskSummary();
  private final FileMarks marks = new FileMarks();
  private final Deque<ListedPath> pending = new ArrayDeque<>();
  private @Nullable Open open;
  private boolean accounted;

  private record Open(ListedPath directory, Storage.Children children) {}

  /**
   * Starts from {@code given}, which may also hold arguments that are files.
   *
   * @param descend whether to list subdirectories too, instead of yielding them
   */
  ListTask(ClusterConfig job, Iterator<String> given, boolean descend) {
    this.job = job;
    this.given = given;
    this.descend = descend;
    this.attempt = new TaskAttempt(job);
    this.rules = job.filter().nameRules();
    this.storages = new Storages(job.hadoop().value(), findings);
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
      if (!found.item().isDirectory()) {
        if (admit(found.item())) {
          return new Tuple2<>(FILE, Serialization.json(found));
        }
      } else if (descend) {
        pending.push(found);
      } else {
        account.directories++;
        return new Tuple2<>(DIRECTORY, Serialization.json(found));
      }
    }
    if (accounted) {
      return endOfData();
    }
    accounted = true;
    account.addCounts(findings.summary());
    account.addMarks(marks.marks());
    return new Tuple2<>(ACCOUNT, Serialization.json(account));
  }

  /** Opens the next directory, or returns the next argument if that is a file. */
  private @Nullable ListedPath start() {
    ListedPath found =
        pending.isEmpty() ? Serialization.parse(given.next(), ListedPath.class) : pending.pop();
    FileEntry item = found.item();
    if (found.below().isEmpty() && skips(job.nameOf(found), item.real(), "", item.isDirectory())) {
      return null;
    }
    if (!item.isDirectory()) {
      return found;
    }
    try {
      open = new Open(found, storages.of(item.uri()).list(item));
    } catch (IOException e) {
      report(job.nameOf(found), e);
    }
    return null;
  }

  private @Nullable ListedPath nextChild(Open listing) {
    try {
      Storage.Child child = listing.children.next();
      if (child != null) {
        return lookAt(listing.directory, child);
      }
    } catch (IOException e) {
      report(job.nameOf(listing.directory), e);
    }
    closeDirectory();
    return null;
  }

  private @Nullable ListedPath lookAt(ListedPath parent, Storage.Child child) {
    String below = parent.below().isEmpty() ? child.name() : parent.below() + "/" + child.name();
    String name = job.roots().get(parent.root()).name(below);
    if (skips(name, child.real(), below, false)) {
      return null;
    }
    try {
      FileEntry item = child.lookUp().item();
      return item.isDirectory() && skips(name, child.real(), below, true)
          ? null
          : new ListedPath(parent.root(), below, item);
    } catch (IOException e) {
      report(name, e);
      return null;
    }
  }

  private boolean skips(String name, String real, String below, boolean directory) {
    return skip(rules.judge(name, real, below, directory));
  }

  private boolean admit(FileEntry file) {
    if (skip(reasonToSkip(file))) {
      return false;
    }
    account.weight += TaskSplitter.weight(file);
    if (file.size() > 0) {
      marks.add(file.inode(), file.size(), file.modified());
    }
    if (IMAGE.matcher(file.name()).matches()) {
      findings.note(IMAGE_NOTE);
    }
    return true;
  }

  private Findings.@Nullable Skip reasonToSkip(FileEntry file) {
    if (file.type() != FileInfo.Type.FILE) {
      return file.type() == FileInfo.Type.LINK ? Findings.Skip.LINK : Findings.Skip.SPECIAL;
    }
    if (job.ownFiles().contains(file.uri())) {
      return Findings.Skip.OWN_FILE;
    }
    return file.size() < job.filter().minSize() ? Findings.Skip.TOO_SMALL : null;
  }

  private boolean skip(Findings.@Nullable Skip reason) {
    if (reason != null) {
      findings.skip(reason);
    }
    return reason != null;
  }

  private void report(String name, IOException fault) {
    account.errors.add(name, attempt.accept(name, fault), true);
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
