/** A Delta table that keeps changing, for the demo and for trials. */
@NullMarked
package io.deltafeed.sample;

import org.jspecify.annotations.NullMarked;
