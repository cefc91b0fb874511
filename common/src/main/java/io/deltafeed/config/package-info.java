/** The configuration file of both services, as immutable records. Every error in it gives its line. */
@NullMarked
package io.deltafeed.config;

import org.jspecify.annotations.NullMarked;
