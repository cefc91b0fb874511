/** A published table, how far its lines and its rows have come, and when it is safe to go on from there. */
@NullMarked
package io.deltafeed.publisher.table;

import org.jspecify.annotations.NullMarked;
