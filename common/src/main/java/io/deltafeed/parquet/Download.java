package io.deltafeed.parquet;

import io.deltafeed.runtime.Memory;
import io.deltafeed.storage.DataFiles;
import io.deltafeed.storage.Location;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Ranges of one file that lie so near to each other that one call to storage fetches them all. */
public record Download(List<ByteRange> ranges) {
    private static final int MAX_GAP_BYTES = 16 << 10;
    private static final int MAX_JOINED_BYTES = 2 << 20;

    /** Joins neighbours, because a wide table has hundreds of small columns. */
    static List<Download> of(List<ByteRange> wanted) {
        List<List<ByteRange>> groups = new ArrayList<>();
        List<ByteRange> group = List.of();
        for (ByteRange range : wanted.stream()
                .distinct()
                .sorted(Comparator.comparingLong(ByteRange::offset))
                .toList()) {
            long gap = group.isEmpty()
                    ? -1
                    : range.offset() - group.get(group.size() - 1).end();
            if (gap < 0 || gap > MAX_GAP_BYTES || range.end() - group.get(0).offset() > MAX_JOINED_BYTES) {
                group = new ArrayList<>();
                groups.add(group);
            }
            group.add(range);
        }
        return groups.stream().map(Download::new).toList();
    }

    /** From the start of the first range to the end of the last. */
    public long bytes() {
        return ranges.get(ranges.size() - 1).end() - ranges.get(0).offset();
    }

    /** Waits for storage. No stream stays open, so a reader can pause for any time without holding a connection. */
    public Map<ByteRange, byte[]> fetch(DataFiles files, Location file, Memory memory) throws IOException {
        memory.reserve(ranges.stream().mapToLong(ByteRange::length).sum());
        Map<ByteRange, byte[]> fetched = new HashMap<>();
        long position = ranges.get(0).offset();
        try (InputStream in = files.open(file, position, bytes())) {
            for (ByteRange range : ranges) {
                in.readNBytes((int) (range.offset() - position));
                byte[] bytes = new byte[range.length()];
                if (in.readNBytes(bytes, 0, bytes.length) < bytes.length) {
                    throw new EOFException("it is truncated: it is shorter than the log says");
                }
                fetched.put(range, bytes);
                position = range.end();
            }
        }
        return fetched;
    }
}
