/** What all tables of a process share: one scheduler and one memory budget. */
@NullMarked
package io.deltafeed.runtime;

import org.jspecify.annotations.NullMarked;
