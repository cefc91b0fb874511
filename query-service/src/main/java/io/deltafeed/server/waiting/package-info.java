/** Requests that wait for a table's next commit. */
@NullMarked
package io.deltafeed.server.waiting;

import org.jspecify.annotations.NullMarked;
