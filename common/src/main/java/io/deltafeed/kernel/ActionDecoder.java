package io.deltafeed.kernel;

import static java.util.Objects.requireNonNullElse;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.deltafeed.actions.Action;
import io.deltafeed.actions.AddFile;
import io.deltafeed.actions.BareRemove;
import io.deltafeed.actions.CdcFile;
import io.deltafeed.actions.CommitInfo;
import io.deltafeed.actions.DeletionVector;
import io.deltafeed.actions.FileStats;
import io.deltafeed.actions.Metadata;
import io.deltafeed.actions.Protocol;
import io.deltafeed.actions.RemoveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns Kernel's batches of {@link LogSchema} into actions, whether they came from JSON or from Parquet. */
final class ActionDecoder {
    private static final Set<String> VECTOR_STORAGE_TYPES = Set.of("u", "p", "i");

    private ActionDecoder() {}

    static List<Action> decode(ColumnarBatch batch) {
        List<String> kinds = batch.getSchema().fieldNames();
        List<Action> actions = new ArrayList<>(batch.getSize());
        for (int row = 0; row < batch.getSize(); row++) {
            for (int column = 0; column < kinds.size(); column++) {
                ColumnVector values = batch.getColumnVector(column);
                if (!values.isNullAt(row)) {
                    actions.add(action(kinds.get(column), values, row));
                }
            }
        }
        return actions;
    }

    private static Action action(String kind, ColumnVector values, int row) {
        StructReader in = new StructReader(kind, values, row);
        return switch (kind) {
            case "add" -> add(in);
            case "remove" -> remove(in);
            case "cdc" -> cdc(in);
            case "metaData" -> metadata(in);
            case "protocol" -> new Protocol(in.required(in.int32()), in.required(in.int32()), in.texts(), in.texts());
            case LogSchema.PROVENANCE -> new CommitInfo(in.int64(), in.text(), orEmpty(in.textMap()));
            default -> throw new IllegalArgumentException(kind);
        };
    }

    private static CdcFile cdc(StructReader in) {
        return new CdcFile(
                in.required(in.text()),
                orEmpty(in.textMap()),
                in.required(in.int64()),
                requireNonNullElse(in.flag(), false),
                in.textMap());
    }

    private static AddFile add(StructReader in) {
        String path = in.required(in.text());
        Map<String, @Nullable String> partitionValues = orEmpty(in.textMap());
        long size = in.required(in.int64());
        boolean dataChange = in.required(in.flag());
        Map<String, @Nullable String> tags = in.textMap();
        FileStats stats = stats(in.text());
        DeletionVector vector = deletionVector(in.struct());
        Long baseRowId = in.int64();
        Long rowCommitVersion = in.int64();
        long modificationTime = requireNonNullElse(in.int64(), 0L);
        return new AddFile(
                path,
                partitionValues,
                size,
                modificationTime,
                dataChange,
                stats,
                tags,
                vector,
                baseRowId,
                rowCommitVersion,
                in.text());
    }

    private static Action remove(StructReader in) {
        String path = in.required(in.text());
        Map<String, @Nullable String> partitionValues = in.textMap();
        Long size = in.int64();
        boolean dataChange = in.required(in.flag());
        Map<String, @Nullable String> tags = in.textMap();
        FileStats stats = stats(in.text());
        DeletionVector vector = deletionVector(in.struct());
        Long baseRowId = in.int64();
        Long rowCommitVersion = in.int64();
        RemoveFile remove = new RemoveFile(
                path,
                orEmpty(partitionValues),
                requireNonNullElse(size, 0L),
                in.int64(),
                dataChange,
                in.flag(),
                stats,
                tags,
                vector,
                baseRowId,
                rowCommitVersion);
        return size != null && partitionValues != null
                ? remove
                : new BareRemove(remove, size == null, partitionValues == null);
    }

    private static Metadata metadata(StructReader in) {
        String id = in.required(in.text());
        String name = in.text();
        String description = in.text();
        StructReader format = in.required(in.struct());
        return new Metadata(
                id,
                name,
                description,
                format.required(format.text()),
                orEmpty(format.textMap()),
                in.required(in.text()),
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
