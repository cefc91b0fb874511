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
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** Streams the actions of given log files through Kernel, which knows each layout of checkpoint and its sidecars. */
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
        return read(
                List.of(FileStatus.of(LOG + commitName(version), 0, 0)),
                open,
                LogSchema.COMMIT,
                ActionDecoder::decode,
                "The commit of version " + version);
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
        return read(
                labelled, () -> files.open(parts.get(0)), schema, decode, "The log checkpoint of version " + version);
    }

    private Sequence<Action> read(
            List<FileStatus> labelled,
            Supplier<InputStream> openJson,
            StructType schema,
            Function<ColumnarBatch, List<Action>> decode,
            String subject) {
        LogEngine engine = new LogEngine(new ReadOnlyFileIO(files, this::locate), label -> openJson.get());
        ActionsIterator batches = new ActionsIterator(engine, labelled, schema, Optional.empty());
        return Sequence.<List<Action>>from(
                        () -> nextBatch(batches, decode, subject), () -> Utils.closeCloseablesSilently(batches))
                .flatMap(Sequence::of);
    }

    private Location locate(String label) {
        Location log = files.root().child("_delta_log");
        String name = label.substring(LOG.length());
        return name.startsWith(SIDECARS + "/")
                ? files.resolve(log.child(SIDECARS), name.substring(SIDECARS.length() + 1))
                : log.child(name);
    }

    private static @Nullable List<Action> nextBatch(
            ActionsIterator batches, Function<ColumnarBatch, List<Action>> decode, String subject) {
        try {
            return batches.hasNext() ? decode.apply(batches.next().getColumnarBatch()) : null;
        } catch (RuntimeException failure) {
            DeltafeedException known = DeltafeedException.within(failure);
            throw known != null
                    ? known.code().error(subject + " cannot be read. " + known.getMessage(), failure)
                    : ErrorCode.LOG_CORRUPT.error(
                            subject + " is corrupt: " + problem(failure)
                                    + ". Restore the file from a backup, or start from a later log checkpoint.",
                            failure);
        }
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
