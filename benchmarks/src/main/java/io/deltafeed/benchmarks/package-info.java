/** The measures, and the command that runs them. */
@NullMarked
package io.deltafeed.benchmarks;

import org.jspecify.annotations.NullMarked;
