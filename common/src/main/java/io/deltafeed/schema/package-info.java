/** The columns of a Delta table and their types. */
@NullMarked
package io.deltafeed.schema;

import org.jspecify.annotations.NullMarked;
