package io.deltafeed.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.actions.AddFile;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Sequence;
import io.deltafeed.log.LogSegment.CommitFile;
import io.deltafeed.storage.StoredFile;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** The live files that a segment of a log gives. */
public final class LogSnapshot implements Snapshot {
    private final CommitReader reader;
    private final LogSegment segment;
    private final SnapshotPin pin;

    private record Survey(long files, long longestLineChars) {}

    LogSnapshot(CommitReader reader, LogSegment segment) {
        this.reader = reader;
        this.segment = segment;
        LogCheckpoint checkpoint = segment.checkpoint();
        this.pin = new SnapshotPin(
                segment.version(),
                checkpoint == null ? "" : checkpoint.name(),
                fingerprint(segment, reader.isCatalogManaged()));
    }

    /** See {@link LogCommit#of}. */
    public static LogSnapshot of(Snapshot snapshot) {
        return (LogSnapshot) snapshot;
    }

    @Override
    public SnapshotPin pin() {
        return pin;
    }

    /** The stored size of the log files that {@link #files} reads, without a checkpoint's sidecars. */
    @Override
    public long listBytes() {
        return logFiles(segment).mapToLong(StoredFile::size).sum();
    }

    @Override
    public Sequence<AddFile> files() {
        return LiveFiles.of(segment, reader);
    }

    /** Fails now if a live file may not be shared or a log file is corrupt. It counts the files, in one pass that is cached. */
    @Override
    public long verify() {
        return survey().files();
    }

    /** About how long the longest line of its files is. It comes from the same pass as {@link #verify}. */
    public long longestLineChars() {
        return survey().longestLineChars();
    }

    private Survey survey() {

        return reader.cache().get(reader.key(Survey.class, pin), this::count, survey -> 0);
    }

    private Survey count() {
        long longestLineChars = 0;
        long count = 0;

        try (Sequence<AddFile> files = files()) {
            for (AddFile file = files.next(); file != null; file = files.next()) {
                requireInside(file);
                count++;

                longestLineChars = Math.max(longestLineChars, file.textChars());
            }
        }
        return new Survey(count, longestLineChars);
    }

    private void requireInside(AddFile file) {
        try {
            CommitSummary.requireInside(reader.files(), file);
        } catch (DeltafeedException refusal) {
            throw refusal.code().error("Version " + version() + " cannot be shared. " + refusal.getMessage(), refusal);
        }
    }

    private static Stream<StoredFile> logFiles(LogSegment segment) {
        return Stream.concat(
                Stream.ofNullable(segment.checkpoint()).flatMap(checkpoint -> checkpoint.parts().stream()),
                segment.commits().stream().map(CommitFile::file));
    }

    /**
     * Without the files' tags, which differ between machines that mount one disk. Of a catalog-managed table only the
     * sizes count, because a commit gets another name and time when it is published.
     */
    private static String fingerprint(LogSegment segment, boolean isCatalogManaged) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        logFiles(segment)
                .map(file -> isCatalogManaged
                        ? file.size() + "\n"
                        : file.location().name() + " " + file.size() + " " + file.modifiedMillis() + "\n")
                .forEach(line -> digest.update(line.getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest(), 0, 12);
    }
}
