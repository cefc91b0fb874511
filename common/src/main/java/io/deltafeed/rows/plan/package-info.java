/** The first stage: which rows of which files are a version's changes, and in what order. */
@NullMarked
package io.deltafeed.rows.plan;

import org.jspecify.annotations.NullMarked;
