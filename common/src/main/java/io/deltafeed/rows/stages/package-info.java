/** Runs the stages of a stream in short steps, on the scheduler and within the memory budget. */
@NullMarked
package io.deltafeed.rows.stages;

import org.jspecify.annotations.NullMarked;
