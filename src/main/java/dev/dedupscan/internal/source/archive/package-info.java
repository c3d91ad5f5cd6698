/** Reading tar and zip archives member by member. */
@NullMarked
package dev.dedupscan.internal.source.archive;

import org.jspecify.annotations.NullMarked;
