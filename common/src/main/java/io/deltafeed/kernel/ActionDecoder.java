package io.deltafeed.kernel;

import static java.util.Objects.requireNonNullElse;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.types.StructField;
import io.deltafeed.actions.Action;
import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.CommitInfo;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileStats;
import io.deltafeed.actions.IncompleteFile;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.RemoveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns the lines of a commit, or Kernel's batches of a log checkpoint, into actions. */
final class ActionDecoder {
    private static final Set<String> VECTOR_STORAGE_TYPES = Set.of("u", "p", "i");

    private ActionDecoder() {}

    static List<Action> decode(ColumnarBatch batch) {
        List<String> kinds = batch.getSchema().fieldNames();
        int parsedStats = kinds.indexOf(LogSchema.PARSED_STATS);
        IntFunction<@Nullable String> otherStats =
                parsedStats < 0 ? row -> null : batch.getColumnVector(parsedStats)::getString;
        List<Action> actions = new ArrayList<>(batch.getSize());
        for (int row = 0; row < batch.getSize(); row++) {
            for (int column = 0; column < kinds.size(); column++) {
                ColumnVector values = batch.getColumnVector(column);
                if (column != parsedStats && VectorValues.at(values, row) instanceof Object[] fields) {
                    int thisRow = row;
                    actions.add(action(batch.getSchema().at(column), fields, () -> otherStats.apply(thisRow)));
                }
            }
        }
        return actions;
    }

    /** A line nearly always holds one action. */
    static List<Action> decodeCommitLine(@Nullable Object[] line) {
        List<Action> actions = new ArrayList<>(1);
        for (int column = 0; column < line.length; column++) {
            if (line[column] instanceof Object[] fields) {
                actions.add(action(LogSchema.COMMIT.at(column), fields, () -> null));
            }
        }
        return actions;
    }

    private static Action action(StructField column, @Nullable Object[] fields, Supplier<@Nullable String> otherStats) {
        StructReader in = new StructReader(column, fields);
        return switch (column.getName()) {
            case "add" -> add(in, otherStats);
            case "remove" -> remove(in);
            case "cdc" -> cdc(in);
            case "metaData" -> metadata(in);
            case "protocol" -> protocol(in);
            case LogSchema.PROVENANCE -> new CommitInfo(in.int64(), in.text(), orEmpty(in.textMap()));
            default -> throw new IllegalArgumentException(column.getName());
        };
    }

    private static Action cdc(StructReader in) {
        String path = in.required(in.text());
        Map<String, @Nullable String> partitionValues = orEmpty(in.textMap());
        Long size = in.int64();
        CdcFile cdc = new CdcFile(
                path,
                partitionValues,
                requireNonNullElse(size, 0L),
                requireNonNullElse(in.flag(), false),
                in.textMap());
        return size != null ? cdc : new IncompleteFile(cdc, false, true);
    }

    private static Action add(StructReader in, Supplier<@Nullable String> otherStats) {
        String path = in.required(in.text());
        Map<String, @Nullable String> partitionValues = orEmpty(in.textMap());
        Long size = in.int64();
        Boolean dataChange = in.flag();
        Map<String, @Nullable String> tags = in.textMap();
        String stats = in.text();
        DeletionVector vector = deletionVector(in.struct());
        Long baseRowId = in.int64();
        Long rowCommitVersion = in.int64();
        long modificationTime = requireNonNullElse(in.int64(), 0L);
        AddFile add = new AddFile(
                path,
                partitionValues,
                requireNonNullElse(size, 0L),
                modificationTime,
                requireNonNullElse(dataChange, false),
                stats(stats != null ? stats : otherStats.get()),
                tags,
                vector,
                baseRowId,
                rowCommitVersion,
                in.text());
        return size != null && dataChange != null ? add : new IncompleteFile(add, dataChange == null, size == null);
    }

    private static Action remove(StructReader in) {
        String path = in.required(in.text());
        Map<String, @Nullable String> partitionValues = in.textMap();
        Long size = in.int64();
        Boolean dataChange = in.flag();
        Map<String, @Nullable String> tags = in.textMap();
        FileStats stats = stats(in.text());
        DeletionVector vector = deletionVector(in.struct());
        Long baseRowId = in.int64();
        Long rowCommitVersion = in.int64();
        Long deletionTimestamp = in.int64();
        Boolean extended = in.flag();
        if (Boolean.FALSE.equals(extended)) {
            // Writers that do not know these two fill in 0 and an empty map.
            partitionValues = null;
            size = null;
        }
        RemoveFile remove = new RemoveFile(
                path,
                orEmpty(partitionValues),
                requireNonNullElse(size, 0L),
                deletionTimestamp,
                requireNonNullElse(dataChange, false),
                extended,
                stats,
                tags,
                vector,
                baseRowId,
                rowCommitVersion);
        if (dataChange == null) {
            return new IncompleteFile(remove, true, false);
        }
        return size != null && partitionValues != null
                ? remove
                : new BareRemove(remove, size == null, partitionValues == null);
    }

    private static Protocol protocol(StructReader in) {
        int reader = in.required(in.int32());
        // The writer version means nothing to a reader, so the one that goes with the reader version will do.
        int writer = requireNonNullElse(in.int32(), reader >= 3 ? 7 : reader == 2 ? 5 : 2);
        return new Protocol(reader, writer, in.texts(), in.texts());
    }

    private static Metadata metadata(StructReader in) {
        String id = in.required(in.text());
        String name = in.text();
        String description = in.text();
        StructReader format = in.struct();
        String provider = format == null ? null : format.text();
        Map<String, @Nullable String> options = format == null ? null : format.textMap();
        String schema = in.text();
        return new Metadata(
                id,
                name,
                description,
                requireNonNullElse(provider, "parquet"),
                orEmpty(options),
                schema == null || schema.isEmpty() ? Metadata.NO_SCHEMA : schema,
                requireNonNullElse(in.texts(), List.of()),
                orEmpty(in.textMap()),
                in.int64());
    }

    private static @Nullable DeletionVector deletionVector(@Nullable StructReader in) {
        if (in == null) {
            return null;
        }
        String storageType = in.required(in.text());
        if (!VECTOR_STORAGE_TYPES.contains(storageType)) {
            throw new MalformedLogException("a deletion vector has the unknown storageType '" + storageType + "'");
        }
        return new DeletionVector(
                storageType, in.required(in.text()), in.int32(), in.required(in.int32()), in.required(in.int64()));
    }

    private static @Nullable FileStats stats(@Nullable String json) {
        return json == null ? null : new FileStats(json);
    }

    private static Map<String, @Nullable String> orEmpty(@Nullable Map<String, @Nullable String> map) {
        return map == null ? Map.of() : map;
    }
}
