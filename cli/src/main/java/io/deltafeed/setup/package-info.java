/** From a location to a working configuration: finding tables, trying them, and profiles for recipients. */
@NullMarked
package io.deltafeed.setup;

import org.jspecify.annotations.NullMarked;
