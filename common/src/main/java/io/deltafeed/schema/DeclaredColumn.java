package io.deltafeed.schema;

/**
 * A top-level column, with what its declaration says beyond its type.
 *
 * @param plainScalar whether it has a scalar type under the protocol's own name, and no collation. Otherwise its values
 *     may compare by other rules than its type's, as those of a padded {@code char(n)} do.
 */
public record DeclaredColumn(Field field, boolean plainScalar) {}
