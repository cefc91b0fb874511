package io.deltafeed.storage;

/**
 * A file as a listing saw it.
 *
 * @param tag differs once the file is rewritten: an ETag, a generation or an inode; empty if it is not known
 */
public record StoredFile(Location location, long size, long modifiedMillis, String tag) {}
