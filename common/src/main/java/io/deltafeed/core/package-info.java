/** Small values and tools that every other package uses. */
@NullMarked
package io.deltafeed.core;

import org.jspecify.annotations.NullMarked;
