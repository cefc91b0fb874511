/** A client of schema registries that speak Confluent's API. */
@NullMarked
package io.deltafeed.registry;

import org.jspecify.annotations.NullMarked;
