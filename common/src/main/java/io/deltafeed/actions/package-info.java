/** The actions of a Delta log, as immutable values. */
@NullMarked
package io.deltafeed.actions;

import org.jspecify.annotations.NullMarked;
