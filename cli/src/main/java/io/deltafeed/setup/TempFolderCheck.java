package io.deltafeed.setup;

import io.deltafeed.console.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tries the folder into which the sort of a large version spills. Only such a version needs it, so a fault is a warning. */
final class TempFolderCheck {
    private static final String SUBJECT = "temporary folder";

    private TempFolderCheck() {}

    static Finding run() {
        Path folder = Path.of(System.getProperty("java.io.tmpdir"));
        try {
            Path probe = Files.createTempFile(folder, "deltafeed-", ".check");
            try {
                // A full disk may still take an empty file.
                Files.write(probe, new byte[64 << 10]);
            } finally {
                Files.delete(probe);
            }
            return Finding.ok(SUBJECT, folder + " has " + (folder.toFile().getUsableSpace() >> 20) + " MiB free");
        } catch (IOException e) {
            return Finding.warn(
                    SUBJECT,
                    "Cannot write to " + folder + " (" + FileErrors.describe(e) + "), so rows with keys will stop at"
                            + " a version that is too large to sort in memory. Make the folder writable, or name"
                            + " another with -Djava.io.tmpdir=FOLDER.");
        }
    }
}
