package io.deltafeed.sample;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import tools.jackson.databind.node.ObjectNode;

/** The sample table's columns, and its data and change files. */
final class OrderFiles {
    static final String DELTA_SCHEMA = """
            {"type":"struct","fields":[\
            {"name":"id","type":"long","nullable":false,"metadata":{}},\
            {"name":"customer","type":"string","nullable":true,"metadata":{}},\
            {"name":"item","type":"string","nullable":true,"metadata":{}},\
            {"name":"price","type":"decimal(10,2)","nullable":true,"metadata":{}},\
            {"name":"status","type":"string","nullable":true,"metadata":{}}]}""";

    private static final String COLUMNS = """
            required int64 id;
            optional binary customer (STRING);
            optional binary item (STRING);
            optional int64 price (DECIMAL(10,2));
            optional binary status (STRING);
            """;
    private static final MessageType DATA = MessageTypeParser.parseMessageType("message orders {" + COLUMNS + "}");
    private static final MessageType CHANGES = MessageTypeParser.parseMessageType(
            "message orders {" + COLUMNS + "optional binary _change_type (STRING);}");

    private OrderFiles() {}

    static byte[] data(List<Order> orders) throws IOException {
        return ParquetBytes.of(DATA, orders.stream().map(OrderFiles::row).toList());
    }

    static byte[] changes(List<Shop.RowChange> changes) throws IOException {
        return ParquetBytes.of(
                CHANGES,
                changes.stream()
                        .map(change -> row(change.order()).put("_change_type", change.type()))
                        .toList());
    }

    private static ObjectNode row(Order order) {
        return Json.MAPPER
                .createObjectNode()
                .put("id", order.id())
                .put("customer", order.customer())
                .put("item", order.item())
                .put("price", order.priceCents())
                .put("status", order.status());
    }
}
