package io.deltafeed.log;

import io.deltafeed.storage.StoredFile;
import org.jspecify.annotations.Nullable;

/**
 * The end of a log. Two heads are equal only while nothing has been committed and the table has not been replaced.
 *
 * @param commit null if the version is known from a checkpoint alone
 */
public record LogHead(long version, @Nullable StoredFile commit) {}
