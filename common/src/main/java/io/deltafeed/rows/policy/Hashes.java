package io.deltafeed.rows.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.core.Secret;
import io.deltafeed.parquet.Values;
import io.deltafeed.rows.encode.json.JsonText;
import io.deltafeed.runtime.Memory;
import io.deltafeed.schema.ColumnType;
import io.deltafeed.schema.ColumnType.ArrayOf;
import io.deltafeed.schema.ColumnType.MapOf;
import io.deltafeed.schema.ColumnType.Struct;
import io.deltafeed.schema.Field;
import io.deltafeed.vector.Indexes;
import io.deltafeed.vector.Vector;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Puts a keyed hash in the place of each value of the hashed fields, at any depth. Thread-safe. */
final class Hashes {

    /** Changes a vector at some of its indexes, which are in order and hold no null. The others are never read again. */
    @FunctionalInterface
    private interface Mask {
        Vector apply(Vector vector, int[] indexes, Memory memory);
    }

    private final KeyedHash hash;
    private final Mask ofRow;

    Hashes(Struct columns, Secret key) {
        this.hash = new KeyedHash(key.value().getBytes(UTF_8));
        this.ofRow = inside(columns);
    }

    Vector.Structs apply(Vector.Structs columns, int[] rows, Memory memory) {
        return (Vector.Structs) ofRow.apply(columns, rows, memory);
    }

    private Mask inside(ColumnType type) {
        if (type instanceof ArrayOf array) {
            return ofItems(inside(array.element()));
        } else if (type instanceof MapOf map) {
            return ofItems(inside(map.entry()));
        }
        List<Field> fields = ((Struct) type).fields();
        Map<Integer, Mask> masks = new HashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (!field.equals(field.masked())) {
                masks.put(i, field.hashed() ? hash(field.type()) : inside(field.type()));
            }
        }
        return (vector, indexes, memory) -> {
            Vector.Structs structs = (Vector.Structs) vector;
            for (Map.Entry<Integer, Mask> mask : masks.entrySet()) {
                structs = structs.with(
                        mask.getKey(), whereNotNull(mask.getValue(), structs.field(mask.getKey()), indexes, memory));
            }
            return structs;
        };
    }

    private static Mask ofItems(Mask mask) {
        return (vector, indexes, memory) -> {
            Vector.Lists lists = (Vector.Lists) vector;
            IntStream items = Arrays.stream(indexes)
                    .flatMap(list -> IntStream.range(lists.start(list), lists.start(list) + lists.count(list)));
            return lists.withItems(whereNotNull(mask, lists.items(), items.toArray(), memory));
        };
    }

    private static Vector whereNotNull(Mask mask, Vector vector, int[] indexes, Memory memory) {
        int[] present = Indexes.where(indexes, index -> !vector.isNull(index));
        return present.length == 0 ? vector : mask.apply(vector, present, memory);
    }

    private Mask hash(ColumnType type) {
        JsonText text = new JsonText(type);
        return (vector, indexes, memory) -> {
            int size = indexes[indexes.length - 1] + 1;
            memory.reserve(Values.bytes(PrimitiveTypeName.BINARY, size) + (long) KeyedHash.HEX_BYTES * indexes.length);
            Values hashes = new Values(PrimitiveTypeName.BINARY, size);
            byte[] digits = new byte[Math.multiplyExact(KeyedHash.HEX_BYTES, indexes.length)];
            JsonBytes value = new JsonBytes(new byte[0], memory::reserve);
            for (int i = 0; i < indexes.length; i++) {
                text.write(vector, indexes[i], value.clear());
                hash.write(value.array(), value.size(), digits, i * KeyedHash.HEX_BYTES);
                hashes.setBytes(indexes[i], digits, i * KeyedHash.HEX_BYTES, KeyedHash.HEX_BYTES);
            }
            return new Vector.Bytes(vector.nulls(), hashes);
        };
    }
}
