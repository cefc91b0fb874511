package io.deltafeed.rows.stages;

import io.deltafeed.parquet.ByteRange;
import io.deltafeed.parquet.Download;
import io.deltafeed.parquet.ParquetFile;
import io.deltafeed.rows.encode.RowEncoder;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.read.ColumnBatch;
import io.deltafeed.rows.read.SplitReader;
import io.deltafeed.runtime.Reservation;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one split into batches of columns. It decodes them one after another, and they are encoded side by side. */
final class ReadStage extends FileStage {
    private final PlannedVersion version;
    private final List<DownloadStage> downloads = new ArrayList<>();
    private final Deque<EncodeStage> batches = new ArrayDeque<>();
    private @Nullable SplitReader reader;
    private @Nullable EncodeStage justRead;
    private List<Download> lacking = List.of();
    private boolean hasBegun;

    ReadStage(StreamContext stream, PlannedVersion version, Split split) {
        super(stream, split);
        this.version = version;
    }

    /** It may have that many batches that are not taken yet. With none it only takes the step that fetches its first pages. */
    void advance(int maxBatches) {
        if (isIdle()) {
            collectStep();
            SplitReader open = reader;
            if (open == null) {
                start(stream.downloading(ParquetFile.tailBytes(split.file().size())), this::open);
            } else if (hasItsDownloads(open) && !open.isFinished() && (batches.size() < maxBatches || !hasBegun)) {
                hasBegun = true;
                start(stream.computing(), () -> read(open));
            }
        }
        batches.forEach(EncodeStage::advance);
    }

    /** The batch whose changes come next. */
    @Nullable
    EncodeStage firstBatch() {
        while (!batches.isEmpty() && batches.element().isFinished()) {
            batches.remove().discard();
        }
        return batches.peek();
    }

    boolean hasReadAll() {
        return isIdle() && reader != null && reader.isFinished() && justRead == null;
    }

    int batchCount() {
        return batches.size();
    }

    boolean isFinished() {
        return hasReadAll() && firstBatch() == null;
    }

    @Override
    void discardParts() {
        downloads.forEach(Stage::discard);
        batches.forEach(Stage::discard);
    }

    @Override
    void letGo() {
        reader = null;
        if (justRead != null) {
            justRead.discard();
        }
    }

    private void open() throws IOException {
        reader = new SplitReader(split, stream.table.dataFiles(), stream.sizes.windowBytes(), memory);
    }

    private void read(SplitReader open) throws IOException {
        RowEncoder encoder = version.bindingOf(split).encoder();
        int batchBytes = stream.sizes.batchBytes();
        try (Reservation ofBatch = stream.account.newReservation()) {
            ColumnBatch batch =
                    open.read(Math.min(stream.sizes.batchRows(), encoder.rowsIn(batchBytes)), batchBytes, ofBatch);
            if (batch != null) {
                justRead = new EncodeStage(stream, version, split, open.fileRows(), batch, ofBatch);
            } else {
                lacking = open.downloads();
                // If they cannot all be held, it is better to know before any is fetched, and by how much.
                ofBatch.reserve(lacking.stream().mapToLong(Download::bytes).sum());
            }
        }
    }

    private void collectStep() {
        if (justRead != null) {
            batches.add(justRead);
            justRead = null;
        }
        for (Download download : lacking) {
            DownloadStage call = new DownloadStage(stream, split);
            call.begin(download);
            downloads.add(call);
        }
        lacking = List.of();
    }

    private boolean hasItsDownloads(SplitReader open) {
        if (downloads.isEmpty()) {
            return true;
        } else if (!downloads.stream().allMatch(Stage::isIdle)) {
            setFailure(downloads.stream()
                    .map(Stage::failure)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null));
            return false;
        }
        Map<ByteRange, byte[]> fetched = new HashMap<>();
        for (DownloadStage call : downloads) {
            fetched.putAll(call.fetched());
            memory.absorb(call.memory);
        }
        downloads.clear();
        open.supply(fetched);
        return true;
    }
}
