package io.deltafeed.publisher.lines;

/**
 * One line with what its headers say.
 *
 * @param index from 0 within the version
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy of every line would cost too much.
public record LineRecord(long version, long index, boolean last, boolean snapshot, String tableId, byte[] value) {}
