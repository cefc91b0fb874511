package io.deltafeed.actions;

/**
 * A remove that lacks its size or its partition values, as the protocol allows. Clients need both, so it is no
 * {@link FileAction} until the reader has found them.
 *
 * @param known the remove, with 0 and an empty map for what it lacks
 */
public record BareRemove(RemoveFile known, boolean lacksSize, boolean lacksPartitionValues) implements Action {}
