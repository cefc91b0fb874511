/** Parses the SQL condition of a policy. Internal. */
@NullMarked
package io.deltafeed.sql;

import org.jspecify.annotations.NullMarked;
