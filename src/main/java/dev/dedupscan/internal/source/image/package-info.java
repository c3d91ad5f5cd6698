/**
 * Virtual disks as their guests see them.
 *
 * <p>Each format is a {@code Layer}: an immutable map from guest offsets to places in files. A
 * {@code Chain} stacks an image's layer on those of its bases, and a {@code VirtualDisk} reads
 * through one. {@code ImageResolver} decides which files of a walk are disks and which are parts of
 * one. Every field of an image is untrusted.
 */
@NullMarked
package dev.dedupscan.internal.source.image;

import org.jspecify.annotations.NullMarked;
