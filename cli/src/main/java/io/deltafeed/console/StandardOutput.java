package io.deltafeed.console;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;

/** Standard output as bytes. Unlike {@code System.out} it takes no lock, and reports its failures. */
public record StandardOutput(OutputStream bytes, boolean isTerminal) {
    public static StandardOutput ofProcess() {
        return new StandardOutput(new FileOutputStream(FileDescriptor.out), Terminal.console() != null);
    }

    /** If the output is a file, what has been written will survive a loss of power. */
    public void sync() throws IOException {
        try {
            if (bytes instanceof FileOutputStream file) {
                file.getFD().sync();
            }
        } catch (SyncFailedException notAFile) {
            // A pipe or a terminal has nothing to keep.
        }
    }

    /** Whether a write failed because its reader, such as {@code head}, has gone. A full disk is another matter. */
    public static boolean isClosedPipe(IOException failure) {
        // The message is in the system's language, so a pipe of our own shows what it is.
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException ofClosedPipe) {
            return Objects.equals(ofClosedPipe.getMessage(), failure.getMessage());
        }
    }
}
