package io.deltafeed.sample;

import java.io.IOException;
import java.util.Optional;

/** Where the sample table is written. Paths are relative, and a file appears whole or not at all. */
public interface SampleFolder {
    /** Whether it holds no file, or does not exist. */
    boolean isEmpty() throws IOException;

    Optional<byte[]> read(String path) throws IOException;

    void replace(String path, byte[] content) throws IOException;

    /** False, and nothing is changed, if the file exists. */
    boolean create(String path, byte[] content) throws IOException;
}
