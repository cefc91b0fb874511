/** Binds a table's policy to the schema of one version: which columns, rows and files may leave. Internal. */
@NullMarked
package io.deltafeed.policy;

import org.jspecify.annotations.NullMarked;
