/** The routes that list shares, schemas and tables. */
@NullMarked
package io.deltafeed.server.listings;

import org.jspecify.annotations.NullMarked;
