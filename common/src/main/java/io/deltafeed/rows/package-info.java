/** The rows that each version of a table changed, as events in Debezium's envelope. */
@NullMarked
package io.deltafeed.rows;

import org.jspecify.annotations.NullMarked;
