package io.deltafeed.server.tables;

import org.jspecify.annotations.Nullable;

/** One of the three queries that list files. {@link Pages} pages and writes them all. */
interface FileQuery<B> {
    /** What was asked, as text that a later page must repeat. */
    String tokenScope();

    Class<B> bookmarkType();

    /**
     * Makes every check that could refuse it.
     *
     * @param from null for the first page
     * @param maxFiles {@link Long#MAX_VALUE} if it is not paged
     */
    Answer<B> answer(@Nullable B from, long maxFiles);
}
