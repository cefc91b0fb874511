package io.deltafeed.console;

import io.deltafeed.core.Json;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.core.exc.StreamReadException;

/**
 * Standard output as bytes, or a file in its place. Unlike {@code System.out} it takes no lock, and reports its failures.
 *
 * @param file the name by which the output can be read back, if it is a file
 */
public record StandardOutput(OutputStream bytes, boolean isTerminal, Optional<Path> file) implements Closeable {
    /** Only Linux lets a process read the file that a shell has opened for its output. */
    private static final Path REDIRECTED_TO = Path.of("/proc/self/fd/1");

    private static final int TAIL_BYTES = 8 << 10;

    public static StandardOutput ofProcess() {
        return new StandardOutput(
                new FileOutputStream(FileDescriptor.out),
                Terminal.console() != null,
                Optional.of(REDIRECTED_TO).filter(Files::isRegularFile).filter(Files::isReadable));
    }

    public static StandardOutput appendingTo(Path file) throws IOException {
        return new StandardOutput(
                new FileOutputStream(file.toFile(), true),
                false,
                Optional.of(file).filter(Files::isRegularFile));
    }

    /**
     * Ends the file with a whole line, since a killed run may have left a part of an event. That part is removed. Text that
     * is whole JSON, or no event, is kept.
     */
    public void mendLastLine() throws IOException {
        if (file.isEmpty() || !(bytes instanceof FileOutputStream appended)) {
            return;
        }
        try (RandomAccessFile written = new RandomAccessFile(file.get().toFile(), "r")) {
            long lastLine = startOfLastLine(written);
            written.seek(lastLine);
            if (written.read() == '{') {
                try {
                    Json.MAPPER.readTree(
                            Channels.newInputStream(written.getChannel().position(lastLine)));
                    appended.write('\n');
                } catch (StreamReadException cutShort) {
                    appended.getChannel().truncate(lastLine);
                }
            }
        }
    }

    private static long startOfLastLine(RandomAccessFile written) throws IOException {
        byte[] tail = new byte[TAIL_BYTES];
        for (long end = written.length(); end > 0; end -= TAIL_BYTES) {
            long start = Math.max(0, end - TAIL_BYTES);
            written.seek(start);
            written.readFully(tail, 0, (int) (end - start));
            int lineBreak = new String(tail, 0, (int) (end - start), StandardCharsets.ISO_8859_1).lastIndexOf('\n');
            if (lineBreak >= 0) {
                return start + lineBreak + 1;
            }
        }
        return 0;
    }

    /** If the output is a file, what has been written will survive a loss of power. */
    public void sync() throws IOException {
        try {
            if (bytes instanceof FileOutputStream stream) {
                stream.getFD().sync();
            }
        } catch (SyncFailedException notAFile) {
            // A pipe or a terminal has nothing to keep.
        }
    }

    @Override
    public void close() throws IOException {
        bytes.close();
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
