/** Internal: which tables exist, where they are, and which of their commits count. */
@NullMarked
package io.deltafeed.catalog;

import org.jspecify.annotations.NullMarked;
