/**
 * Virtual disks as their guests see them.
 *
 * <p>Each format is a {@code Layer}: an immutable map from guest offsets to offsets in files. A
 * {@code BackingChain} stacks an image's layer on those of its bases, and a {@code VirtualDisk}
 * reads through the stack. {@code ImageResolver} decides which files of a walk are disks and which
 * are parts of one. No field of an image is trusted.
 */
@NullMarked
package dev.dedupscan.internal.source.image;

import org.jspecify.annotations.NullMarked;
