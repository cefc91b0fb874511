/** A Delta table's log: its versions, what each commit means, and its snapshots. Start at {@link DeltaTables}. */
@NullMarked
package io.deltafeed.log;

import org.jspecify.annotations.NullMarked;
