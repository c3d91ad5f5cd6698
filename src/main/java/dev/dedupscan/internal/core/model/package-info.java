/** What a scan is to record, and what it has recorded besides its entries. */
@NullMarked
package dev.dedupscan.internal.core.model;

import org.jspecify.annotations.NullMarked;
