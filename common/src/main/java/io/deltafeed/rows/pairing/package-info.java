/** Brings the old and new rows of each key together, in bounded memory. */
@NullMarked
package io.deltafeed.rows.pairing;

import org.jspecify.annotations.NullMarked;
