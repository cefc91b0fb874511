package io.deltafeed.rows.stages;

import io.deltafeed.parquet.ByteRange;
import io.deltafeed.parquet.Download;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.storage.DataFiles;
import java.util.Map;

/** One call to storage for a split that lacks bytes. */
final class DownloadStage extends FileStage {
    private Map<ByteRange, byte[]> fetched = Map.of();

    DownloadStage(StreamContext stream, Split split) {
        super(stream, split);
    }

    void begin(Download download) {
        DataFiles files = stream.table.dataFiles();
        start(
                stream.downloading(download.bytes()),
                () -> fetched = download.fetch(files, files.resolve(split.file().path()), memory));
    }

    Map<ByteRange, byte[]> fetched() {
        return fetched;
    }

    @Override
    void letGo() {
        fetched = Map.of();
    }
}
