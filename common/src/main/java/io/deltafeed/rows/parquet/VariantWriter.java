package io.deltafeed.rows.parquet;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.json.VariantJson;
import io.deltafeed.schema.ColumnType.Scalar;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.variant.ImmutableMetadata;
import org.apache.parquet.variant.Variant;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantConverters;

/** Writes a variant that is not null. A shredded one is put together by parquet-java, from the entries fed to it here. */
final class VariantWriter implements ValueWriter {
    private final Runnable feed;
    private ByteBuffer metadata = ByteBuffer.allocate(0);
    private VariantBuilder builder = new VariantBuilder();

    static ValueWriter of(Node node) {
        if (node.children().stream().anyMatch(child -> child.type().getName().equals("typed_value"))) {
            return new VariantWriter(node);
        }
        Column value = child(node, "value").open();
        Column metadata = child(node, "metadata").open();
        return out -> write(out, bytes(value), bytes(metadata));
    }

    private VariantWriter(Node node) {
        this.feed = group(
                node,
                VariantConverters.newVariantConverter(
                        node.type().asGroupType(), this::begin, step -> step.accept(builder)));
    }

    @Override
    public void write(JsonBytes out) {
        feed.run();
        write(out, builder.encodedValue(), metadata);
    }

    /** Parquet's specification reads a variant that has no value as the variant null. */
    private static void write(JsonBytes out, ByteBuffer value, ByteBuffer metadata) {
        if (value.hasRemaining()) {
            VariantJson.writeQuoted(out, new Variant(value, metadata));
        } else {
            out.string("null");
        }
    }

    private void begin(ByteBuffer metadata) {
        this.metadata = metadata;
        this.builder = new VariantBuilder(new ImmutableMetadata(metadata));
    }

    private static Node child(Node node, String name) {
        return node.children().stream()
                .filter(child -> child.type().getName().equals(name))
                .findFirst()
                .orElseThrow(() -> node.isNot(Scalar.VARIANT));
    }

    private static ByteBuffer bytes(Column column) {
        ByteBuffer bytes =
                column.hasValue() ? column.values().readBytes().toByteBuffer().slice() : ByteBuffer.allocate(0);
        column.advance();
        return bytes;
    }

    private static Runnable group(Node node, GroupConverter converter) {
        List<Node> children = node.children();
        List<Runnable> fields = new ArrayList<>();
        for (int i = 0; i < children.size(); i++) {
            // Values refer to the metadata, wherever the file puts it.
            boolean first = children.get(i).type().getName().equals("metadata");
            fields.add(first ? 0 : fields.size(), field(children.get(i), converter.getConverter(i)));
        }
        return () -> {
            converter.start();
            fields.forEach(Runnable::run);
            converter.end();
        };
    }

    private static Runnable field(Node node, Converter converter) {
        int mark = node.mark();
        Runnable one = converter.isPrimitive()
                ? primitive(node, converter.asPrimitiveConverter())
                : group(node, converter.asGroupConverter());
        Leaves leaves = node.openedSince(mark);
        return () -> {
            for (boolean more = !leaves.passIfAbsent(node); more; more = node.repeats() && leaves.continues(node)) {
                one.run();
            }
        };
    }

    private static Runnable primitive(Node node, PrimitiveConverter converter) {
        Consumer<ValuesReader> add = switch (node.type().asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN -> in -> converter.addBoolean(in.readBoolean());
            case INT32 -> in -> converter.addInt(in.readInteger());
            case INT64 -> in -> converter.addLong(in.readLong());
            case FLOAT -> in -> converter.addFloat(in.readFloat());
            case DOUBLE -> in -> converter.addDouble(in.readDouble());
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                in -> converter.addBinary(in.readBytes().copy());
        };
        Column column = node.open();
        return () -> {
            add.accept(column.values());
            column.advance();
        };
    }
}
