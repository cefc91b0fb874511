package io.deltafeed.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The rows of a random schema.
 *
 * @param shown each row as an event must show it
 */
record RandomRows(MessageType schema, Object deltaSchema, List<Group> rows, List<JsonNode> shown) {
    private static final JsonMapper JSON = JsonMapper.shared();

    static RandomRows draw(Random random, int count) {
        RandomColumns.Column row = new RandomColumns(random).row();
        MessageType holder = MessageTypeParser.parseMessageType(
                "message holder { required " + row.stored().formatted("row") + "}");
        List<Group> rows = new ArrayList<>();
        List<JsonNode> shown = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Group parent = new SimpleGroup(holder);
            shown.add(JSON.readTree(JSON.writeValueAsString(row.filler().add(parent, "row"))));
            rows.add(parent.getGroup(0, 0));
        }
        MessageType schema =
                new MessageType("row", holder.getType(0).asGroupType().getFields());
        return new RandomRows(schema, row.deltaType(), rows, shown);
    }
}
