package io.deltafeed.kernel;

import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.internal.replay.ActionsIterator;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.FileStatus;
import io.deltafeed.actions.Action;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Streams the actions of given log files. Checkpoints go through Kernel, which knows their layouts and sidecars. */
public final class LogReader {
    private static final String LOG = "/_delta_log/";
    private static final String SIDECARS = "_sidecars";

    private final TableFiles files;

    public LogReader(TableFiles files) {
        this.files = files;
    }

    /** As the log spells it. */
    public static String commitName(long version) {
        return String.format(Locale.ROOT, "%020d.json", version);
    }

    /** A commit's actions in log order. */
    public Sequence<Action> commit(long version, Supplier<InputStream> open) {
        Sequence<List<Action>> lines = Sequence.<List<Action>>empty()
                .then(() -> new JsonLines(open.get(), LogSchema.COMMIT).map(ActionDecoder::decodeCommitLine));
        return explained(lines, commitSubject(version));
    }

    /** The actions in one line of a commit. It fails with any {@code RuntimeException} if the line is malformed. */
    public static List<Action> line(byte[] json) {
        return new JsonLines(new ByteArrayInputStream(json), LogSchema.COMMIT)
                .flatMap(line -> Sequence.of(ActionDecoder.decodeCommitLine(line)))
                .toList();
    }

    /** A commit's bytes. */
    public static byte[] download(long version, Supplier<InputStream> open) {
        try (InputStream in = open.get()) {
            return in.readAllBytes();
        } catch (IOException | RuntimeException failure) {
            throw explain(failure, commitSubject(version));
        }
    }

    /** A checkpoint's protocol and metadata. */
    public Sequence<Action> checkpointState(long version, List<StoredFile> parts) {
        return checkpoint(version, parts, LogSchema.STATE, ActionDecoder::decode);
    }

    /** A checkpoint's adds, in an order that is the same on every read. */
    public Sequence<Action> checkpointFiles(long version, List<StoredFile> parts) {
        return checkpoint(version, parts, LogSchema.LIVE_FILES, ActionDecoder::decode);
    }

    /** Reads one small column of every file of a checkpoint, which fails if any of them is missing or cut. */
    public void skimCheckpoint(long version, List<StoredFile> parts) {
        checkpoint(version, parts, LogSchema.FILE_SIZES, batch -> List.of()).forEach(nothing -> {});
    }

    private Sequence<Action> checkpoint(
            long version, List<StoredFile> parts, StructType schema, Function<ColumnarBatch, List<Action>> decode) {
        List<FileStatus> labelled = parts.stream()
                .map(file -> FileStatus.of(LOG + file.location().name(), file.size(), file.modifiedMillis()))
                .toList();
        // Only a checkpoint in Parquet has several parts.
        LogEngine engine = new LogEngine(files, this::locate, label -> files.open(parts.get(0)));
        ActionsIterator batches = new ActionsIterator(engine, labelled, schema, Optional.empty());
        Sequence<List<Action>> decoded = Sequence.<List<Action>>from(
                () -> batches.hasNext() ? decode.apply(batches.next().getColumnarBatch()) : null,
                () -> Utils.closeCloseablesSilently(batches));
        return explained(decoded, "The log checkpoint of version " + version);
    }

    private static Sequence<Action> explained(Sequence<List<Action>> batches, String subject) {
        return Sequence.<List<Action>>from(() -> nextBatch(batches, subject), batches::close)
                .flatMap(Sequence::of);
    }

    private Location locate(String label) {
        Location log = files.root().child("_delta_log");
        String name = label.substring(LOG.length());
        return name.startsWith(SIDECARS + "/")
                ? files.resolve(log.child(SIDECARS), name.substring(SIDECARS.length() + 1))
                : log.child(name);
    }

    private static @Nullable List<Action> nextBatch(Sequence<List<Action>> batches, String subject) {
        try {
            return batches.next();
        } catch (RuntimeException failure) {
            throw explain(failure, subject);
        }
    }

    private static String commitSubject(long version) {
        return "The commit of version " + version;
    }

    private static DeltafeedException explain(Exception failure, String subject) {
        DeltafeedException known = DeltafeedException.within(failure);
        return known != null
                ? known.code().error(subject + " cannot be read. " + known.getMessage(), failure)
                : ErrorCode.LOG_CORRUPT.error(
                        subject + " is corrupt: " + problem(failure)
                                + ". Restore the file from a backup, or start from a later log checkpoint.",
                        failure);
    }

    private static String problem(Throwable failure) {
        if (failure instanceof UnexpectedEndOfInputException) {
            return "it is truncated in the middle of an action";
        } else if (failure instanceof JacksonException json && json.getLocation() != null) {
            return "line " + json.getLocation().getLineNr() + " is truncated or is not valid JSON";
        }
        Throwable cause = failure.getCause();
        return cause != null ? problem(cause) : String.valueOf(failure.getMessage());
    }
}
