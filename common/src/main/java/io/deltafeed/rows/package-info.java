/** The rows that each version of a table changed, as events. All that a sink touches is here: start at {@link RowStream}. */
@NullMarked
package io.deltafeed.rows;

import org.jspecify.annotations.NullMarked;
