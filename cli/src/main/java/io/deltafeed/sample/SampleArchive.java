package io.deltafeed.sample;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Writes a Delta table of past orders in one commit. It is large enough for its snapshot to be watched. */
public final class SampleArchive {
    private static final int ORDERS_PER_FILE = 1000;

    private SampleArchive() {}

    public static void write(SampleFolder emptyFolder, int orders) throws IOException {
        String tableId = UUID.randomUUID().toString();
        long now = System.currentTimeMillis();
        List<JsonNode> actions = new ArrayList<>(List.of(SampleLog.commitInfo(tableId, Shop.Operation.WRITE, now)));
        actions.addAll(SampleLog.protocolAndMetadata(tableId));
        Shop shop = new Shop();
        for (int written = 0; written < orders; written += ORDERS_PER_FILE) {
            Shop.DataFile file = new Shop.DataFile(
                    "part-" + written + ".parquet",
                    Stream.generate(() -> shop.newOrder().with("shipped"))
                            .limit(Math.min(ORDERS_PER_FILE, orders - written))
                            .toList());
            byte[] content = OrderFiles.data(file.orders());
            emptyFolder.create(file.path(), content);
            actions.add(SampleLog.add(file, content.length, now, true));
        }
        new SampleLog(emptyFolder).commit(0, actions);
    }
}
