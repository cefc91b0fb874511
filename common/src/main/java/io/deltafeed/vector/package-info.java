/** The values of a column in a batch of rows. Internal. */
@NullMarked
package io.deltafeed.vector;

import org.jspecify.annotations.NullMarked;
