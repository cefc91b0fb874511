package io.deltafeed.sample;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import tools.jackson.databind.JsonNode;

/** A small Parquet file, made in memory from JSON objects. Its maps and lists hold strings. */
final class ParquetBytes {
    private ParquetBytes() {}

    static byte[] of(MessageType schema, List<? extends JsonNode> rows) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new InMemory(bytes))
                .withConf(new PlainParquetConfiguration())
                .withType(schema)
                .build()) {
            for (JsonNode row : rows) {
                Group group = new SimpleGroup(schema);
                fill(group, row);
                writer.write(group);
            }
        }
        return bytes.toByteArray();
    }

    private static void fill(Group group, JsonNode value) {
        LogicalTypeAnnotation kind = group.getType().getLogicalTypeAnnotation();
        if (LogicalTypeAnnotation.mapType().equals(kind)) {
            value.forEachEntry(
                    (key, item) -> group.addGroup(0).append("key", key).add("value", item.asString()));
        } else if (LogicalTypeAnnotation.listType().equals(kind)) {
            value.forEach(item -> group.addGroup(0).add(0, item.asString()));
        } else {
            for (Type field : group.getType().getFields()) {
                if (value.hasNonNull(field.getName())) {
                    add(group, field, value.get(field.getName()));
                }
            }
        }
    }

    private static void add(Group group, Type field, JsonNode value) {
        String name = field.getName();
        if (!field.isPrimitive()) {
            fill(group.addGroup(name), value);
            return;
        }
        switch (field.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> group.add(name, value.asBoolean());
            case INT32 -> group.add(name, value.asInt());
            case INT64 -> group.add(name, value.asLong());
            default -> group.add(name, value.asString());
        }
    }

    private record InMemory(ByteArrayOutputStream bytes) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return new DelegatingPositionOutputStream(bytes) {
                @Override
                public long getPos() {
                    return bytes.size();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return create(blockSizeHint);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
