package io.deltafeed.changes;

/**
 * A change query that has been resolved and checked. With a {@link LinePosition} it is all that a later page needs.
 *
 * @param headVersion whose protocol and metadata open every page
 */
public record ChangePlan(long startVersion, long endVersion, long headVersion, LineSelection selection) {}
