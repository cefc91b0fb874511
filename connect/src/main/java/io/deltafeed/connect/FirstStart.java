package io.deltafeed.connect;

import io.deltafeed.config.LatestDiscovery;
import io.deltafeed.config.TableConfig;
import io.deltafeed.config.TableTemplate;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.log.Start;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * When a connector that discovers tables with {@code from=latest} first ran. A table that was created since then has no
 * history to leave out, and would lose the commits that came before it was found. The time is stored as an offset of its own.
 */
record FirstStart(Instant time) {
    /** For any other connector, to which no table is new. */
    static final FirstStart NEVER = new FirstStart(Instant.MAX);

    private static final Map<String, String> PARTITION = Map.of("connector", "firstStart");
    private static final String TIME = "time";

    /** Reads the stored time, or else gives out the record that stores the present one. */
    static FirstStart of(Settings settings, OffsetStorageReader offsets, Outbox out) {
        if (LatestDiscovery.allOf(settings.config()).isEmpty()) {
            return NEVER;
        }
        Map<String, Object> stored = offsets.offset(PARTITION);
        if (stored != null) {
            Offset.requireKnownFormat(stored);
            return new FirstStart(Instant.parse(String.valueOf(stored.get(TIME))));
        }
        Instant now = Instant.now();
        TableConfig any = settings.config()
                .discoveries()
                .get(0)
                .defaults()
                .fill(new TableTemplate.Found("*", "/", "/", List.of()));
        out.add(new Heartbeats(settings, any.name().toString(), any.keys())
                .of(PARTITION, Map.of("format", Offset.FORMAT, TIME, now.toString())));
        return new FirstStart(now);
    }

    /** Where a table without an offset begins. It waits for storage. */
    Start startOf(DeltaTable table, Start from) {
        boolean isNew = from == Start.LATEST
                && !equals(NEVER)
                && Instant.ofEpochMilli(table.commit(table.earliestVersion()).timestampMillis())
                        .isAfter(time);
        return isNew ? Start.EARLIEST : from;
    }
}
