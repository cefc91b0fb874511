package io.deltafeed.publisher.verify;

import io.deltafeed.publisher.status.Remedy;
import io.deltafeed.publisher.table.PublishedTable;
import java.nio.ByteBuffer;

/** Takes the sorted entries of a rows topic and its table, and counts how the two differ. */
interface Judge {
    void add(Entry entry);

    /** All entries of this key have been added. */
    void endKey(ByteBuffer key);

    /** Gives the verdict and its remedy, once all keys have ended. */
    void conclude();

    static String snapshotOf(PublishedTable table) {
        return Remedy.move(table.name(), "snapshot --only rows");
    }

    static String inNewTopic(PublishedTable table) {
        return "To repair it, set a new rows.topic for consumers to read into an empty copy, and then run: "
                + snapshotOf(table);
    }
}
