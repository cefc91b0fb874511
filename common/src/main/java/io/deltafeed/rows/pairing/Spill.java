package io.deltafeed.rows.pairing;

import java.nio.file.Path;

/** How much of a version is paired in memory, and where the rest goes. */
public record Spill(long memoryBytes, Path folder) {}
