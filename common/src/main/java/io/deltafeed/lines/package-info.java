/** The lines of the Delta Sharing protocol, and their bytes in both formats. */
@NullMarked
package io.deltafeed.lines;

import org.jspecify.annotations.NullMarked;
