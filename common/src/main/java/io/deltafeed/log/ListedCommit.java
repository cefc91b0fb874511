package io.deltafeed.log;

import io.deltafeed.storage.StoredFile;

/**
 * A commit that has been found but not read.
 *
 * @param fileTimeMillis its time unless it has an in-commit timestamp
 */
public record ListedCommit(long version, StoredFile file, long fileTimeMillis) {}
