/**
 * This machine's files as a storage. Only this package of the wing knows a path or a system call.
 */
@NullMarked
package dev.dedupscan.internal.source.os;

import org.jspecify.annotations.NullMarked;
