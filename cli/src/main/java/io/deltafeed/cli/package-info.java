/** The deltafeed executable: one class for each command. */
@NullMarked
package io.deltafeed.cli;

import org.jspecify.annotations.NullMarked;
