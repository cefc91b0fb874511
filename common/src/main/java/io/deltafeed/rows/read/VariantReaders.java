package io.deltafeed.rows.read;

import static java.util.Objects.requireNonNull;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;

import io.deltafeed.parquet.Entries;
import io.deltafeed.parquet.LeafBatch;
import io.deltafeed.parquet.MalformedFileException;
import io.deltafeed.parquet.Node;
import io.deltafeed.parquet.Projection;
import io.deltafeed.parquet.RecordFeed;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType.Scalar;
import io.deltafeed.vector.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.variant.ImmutableMetadata;
import org.apache.parquet.variant.Variant;
import org.apache.parquet.variant.VariantBuilder;
import org.apache.parquet.variant.VariantConverters;
import org.jspecify.annotations.Nullable;

/** Reads variants. A shredded one is put together by parquet-java. */
final class VariantReaders {
    /** A variant object with its two buffers. */
    private static final int BYTES_PER_VARIANT = 160;

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    private VariantReaders() {}

    static VectorReader of(Node node, Projection projection) {
        if (node.children().stream().anyMatch(child -> child.type().getName().equals("typed_value"))) {
            try {
                return new Shredded(node, projection);
            } catch (IllegalArgumentException | UnsupportedOperationException refusedByParquetJava) {
                throw VectorReader.mismatch(node, Scalar.VARIANT);
            }
        }
        int valueLeaf = projection.add(child(node, "value"));
        int metadataLeaf = projection.add(child(node, "metadata"));
        return (batch, size, memory) -> {
            Entries values = batch.leaves().get(valueLeaf);
            Entries metadata = batch.leaves().get(metadataLeaf);
            VectorReader.requireSize(node, metadata.size(), size);
            memory.reserve((long) BYTES_PER_VARIANT * size);
            Variant[] variants = new Variant[size];
            Arrays.setAll(variants, i -> variant(bytes(values, i), bytes(metadata, i)));
            return new Vector.Variants(Levels.nulls(values, node, size), variants);
        };
    }

    /** Parquet's specification reads a variant that has no value as the variant null. */
    private static Variant variant(ByteBuffer value, ByteBuffer metadata) {
        try {
            return value.hasRemaining()
                    ? new Variant(value, metadata)
                    : new Variant(new byte[] {0}, new byte[] {1, 0, 0});
        } catch (UnsupportedOperationException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new MalformedFileException("it has a variant whose metadata is malformed");
        }
    }

    private static ByteBuffer bytes(Entries leaf, int entry) {
        return leaf.hasValue(entry) ? leaf.values().bytesAt(entry) : NO_BYTES;
    }

    private static Node child(Node node, String name) {
        return node.children().stream()
                .filter(child ->
                        child.type().isPrimitive() && child.type().getName().equals(name))
                .filter(child -> child.physical() == BINARY || child.physical() == FIXED_LEN_BYTE_ARRAY)
                .findFirst()
                .orElseThrow(() -> VectorReader.mismatch(node, Scalar.VARIANT));
    }

    private static final class Shredded implements VectorReader {
        private final Node node;
        private final RecordFeed feed;
        private ByteBuffer metadata = NO_BYTES;
        /** Null until the row's metadata has come. */
        private @Nullable VariantBuilder builder;

        Shredded(Node node, Projection projection) {
            var converter = VariantConverters.newVariantConverter(
                    node.type().asGroupType(), this::begin, step -> step.accept(requireNonNull(builder)));
            this.node = node;
            this.feed = new RecordFeed(node, converter, projection);
        }

        @Override
        public Vector read(LeafBatch batch, int size, Memory memory) {
            memory.reserve((long) BYTES_PER_VARIANT * size);
            boolean[] nulls = new boolean[size];
            Variant[] variants = new Variant[size];
            feed.begin(batch);
            for (int i = 0; i < size; i++) {
                nulls[i] = !feedNext();
                if (!nulls[i]) {
                    ByteBuffer value = builder == null ? NO_BYTES : builder.encodedValue();
                    memory.reserve((long) value.capacity() + metadata.capacity());
                    variants[i] = variant(value, metadata);
                }
            }
            return new Vector.Variants(nulls, variants);
        }

        private boolean feedNext() {
            builder = null;
            try {
                return feed.next();
            } catch (RuntimeException e) {
                // The cause is left out, since parquet-java may quote the value.
                throw new MalformedFileException("the column " + node.name() + " has a malformed variant");
            }
        }

        private void begin(ByteBuffer metadata) {
            this.metadata = metadata;
            this.builder = new VariantBuilder(new ImmutableMetadata(metadata));
        }
    }
}
