package io.deltafeed.parquet;

import com.github.luben.zstd.util.Native;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * Whether the native code of a compression library loads. Each library unpacks its code into a temporary folder, which
 * may be read-only or forbid execution. A library that has failed stays unusable, so each is tried once.
 */
public final class NativeCodecs {
    private static final Logger LOG = LoggerFactory.getLogger(NativeCodecs.class);

    private static volatile boolean mayLeaveFiles = true;

    private NativeCodecs() {}

    /**
     * For a guest in another program's JVM, before it reads a table. Snappy then runs in Java, since its library keeps the
     * unpacked file until the JVM ends. That of Zstandard deletes its file at once.
     */
    public static void leaveNoFiles() {
        mayLeaveFiles = false;
    }

    public static boolean hasSnappy() {
        return mayLeaveFiles && SnappyCode.LOADS;
    }

    public static boolean hasZstd() {
        return ZstdCode.LOADS;
    }

    private static boolean loads(String codec, Runnable load) {
        try {
            load.run();
            return true;
        } catch (LinkageError | SnappyError e) {
            LOG.debug("{} has no native code here", codec, e);
            return false;
        }
    }

    private static final class SnappyCode {
        private static final Path FOLDER =
                Path.of(System.getProperty("org.xerial.snappy.tempdir", System.getProperty("java.io.tmpdir")));

        /** The library prints a stack trace where it cannot write, so it is not asked there. */
        static final boolean LOADS = Files.isWritable(FOLDER) && loads("Snappy", () -> Snappy.maxCompressedLength(0));
    }

    private static final class ZstdCode {
        static final boolean LOADS = loads("Zstandard", Native::load);
    }
}
