/** What people read in a terminal: logs and records. */
@NullMarked
package io.deltafeed.console;

import org.jspecify.annotations.NullMarked;
