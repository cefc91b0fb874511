/** The columns of a Delta table and their types. */
@NullMarked
package io.deltafeed.rows.schema;

import org.jspecify.annotations.NullMarked;
