/** Delta Kernel, set up for deltafeed. No other package uses its internal classes. */
@NullMarked
package io.deltafeed.kernel;

import org.jspecify.annotations.NullMarked;
