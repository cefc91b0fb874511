package io.deltafeed.rows.pairing;

import io.deltafeed.runtime.Memory;
import java.nio.file.Path;

/**
 * How much of a version is paired in memory, and where the rest goes.
 *
 * @param disk is told of the bytes of the spill files, and may refuse them
 */
public record Spill(long memoryBytes, Path folder, Memory disk) {

    /** Limited only by the room in the folder. */
    public Spill(long memoryBytes, Path folder) {
        this(memoryBytes, folder, Memory.UNLIMITED);
    }

    public Spill withMemory(long bytes) {
        return new Spill(bytes, folder, disk);
    }
}
