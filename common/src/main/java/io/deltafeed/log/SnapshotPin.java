package io.deltafeed.log;

/**
 * The log files that a snapshot was read from. Its order depends on them, so a position in it is kept with its pin.
 * Tokens and checkpoints store this as JSON, so the component names are part of their formats.
 *
 * @param checkpoint the name of the log checkpoint's first file, or empty if there was none
 * @param fingerprint of the names, sizes and times of all the files
 */
public record SnapshotPin(long version, String checkpoint, String fingerprint) {}
