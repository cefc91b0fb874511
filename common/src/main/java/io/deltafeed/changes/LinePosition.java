package io.deltafeed.changes;

/**
 * Where a line stands in a range, the two opening lines aside.
 *
 * @param index from 0 within the version
 * @param commitDigest tells whether the table has been replaced when reading resumes here
 */
public record LinePosition(long version, long index, String commitDigest) {}
