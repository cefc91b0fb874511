/** Everything in one process, on a table that keeps changing. */
@NullMarked
package io.deltafeed.demo;

import org.jspecify.annotations.NullMarked;
