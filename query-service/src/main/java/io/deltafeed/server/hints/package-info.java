/** Predicate and limit hints of snapshot queries. They may keep too many files, and never drop a needed one. */
@NullMarked
package io.deltafeed.server.hints;

import org.jspecify.annotations.NullMarked;
