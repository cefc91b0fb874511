/** What all tables of a process share: one scheduler, and one plan for the heap. */
@NullMarked
package io.deltafeed.runtime;

import org.jspecify.annotations.NullMarked;
