package io.deltafeed.soak;

import java.util.BitSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Holds a {@link BulkTable}'s topic of row events to its file, with one bit of memory for each event. */
final class BulkAudit {
    private static final String BEFORE_ID = "{\"id\":";
    private static final String BEFORE_VERSION = "\"version\":";

    private final BulkTable table;
    private final BitSet seen = new BitSet();
    private long records;
    private long repeated;
    private long outOfOrder;
    private long foreign;
    private int furthestVersion;

    private BulkAudit(BulkTable table) {
        this.table = table;
    }

    static Audit of(BulkTable table, Deployment deployment) {
        BulkAudit audit = new BulkAudit(table);
        deployment.read(deployment.rowsTopic(table.name()), audit::add);
        long lost = table.events() - audit.seen.cardinality();
        return new Audit(audit.records, lost, audit.repeated, audit.outOfOrder, audit.foreign);
    }

    private void add(ConsumerRecord<String, String> record) {
        records++;
        BulkFile file = table.file();
        int id = numberAfter(BEFORE_ID, record.key(), '}');
        int version = numberAfter(BEFORE_VERSION, record.value(), ',');
        boolean isKnown = id >= 0 && id < file.rows() && version >= 1 && version <= table.latestVersion();
        int place = (version - 1) * file.rows() + id;
        if (!isKnown || !record.value().startsWith(file.startOfEvent(id))) {
            foreign++;
        } else if (seen.get(place)) {
            repeated++;
        } else {
            seen.set(place);
            // Within a version, keys may come in any order.
            outOfOrder += version < furthestVersion ? 1 : 0;
            furthestVersion = Math.max(furthestVersion, version);
        }
    }

    /** Gives -1 if the text is null or lacks the marker. */
    private static int numberAfter(String marker, String text, char end) {
        int found = text == null ? -1 : text.lastIndexOf(marker);
        return found < 0 ? -1 : Integer.parseInt(text, found + marker.length(), text.indexOf(end, found), 10);
    }
}
