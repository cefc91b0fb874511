package io.deltafeed.rows.encode;

import io.deltafeed.core.JsonBytes;
import io.deltafeed.rows.RowPointer;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.runtime.Memory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A batch of encoded changes, packed into one array. Each has a key, the row before and the row after, in that order,
 * and what it lacks is empty. Each also has the position that follows it within its version.
 */
public final class Changes {
    public static final Changes NONE = new Changes(new byte[0], new Builder.Index(0), array -> {});

    private final byte[] bytes;
    private final Builder.Index index;
    private final Consumer<byte[]> recycler;

    private Changes(byte[] bytes, Builder.Index index, Consumer<byte[]> recycler) {
        this.recycler = recycler;
        this.bytes = bytes;
        this.index = index;
    }

    public int size() {
        return index.size;
    }

    public byte[] bytes() {
        return bytes;
    }

    public ChangeType type(int change) {
        return index.types[change];
    }

    public int keyStart(int change) {
        return index.bounds[3 * change];
    }

    public int beforeStart(int change) {
        return index.bounds[3 * change + 1];
    }

    public int afterStart(int change) {
        return index.bounds[3 * change + 2];
    }

    public int end(int change) {
        return index.bounds[3 * change + 3];
    }

    /** How many files, or keys, are done with this change. */
    public long group(int change) {
        return index.groups[change];
    }

    /** How many rows of the next file, or events of the next key, are done with this change. */
    public long offset(int change) {
        return index.offsets[change];
    }

    /** The pointer to the change's row before, or after. Only rows that a sink may have to reject have one. */
    public @Nullable RowPointer pointer(int change, boolean isAfter) {
        return index.pointers.isEmpty() ? null : index.pointers.get(slot(change, isAfter));
    }

    public void point(int change, boolean isAfter, @Nullable RowPointer pointer) {
        index.point(change, isAfter, pointer);
    }

    /** Takes the last change out of these, into a batch of its own. */
    public Changes cutLast(Memory memory) {
        int last = size() - 1;
        int start = keyStart(last);
        memory.reserve(Builder.INDEX_BYTES_PER_CHANGE + end(last) - start);
        Builder.Index copy = new Builder.Index(1);
        Arrays.setAll(copy.bounds, i -> index.bounds[3 * last + i] - start);
        copy.types[0] = type(last);
        copy.groups[0] = group(last);
        copy.offsets[0] = offset(last);
        copy.point(0, false, pointer(last, false));
        copy.point(0, true, pointer(last, true));
        copy.size = 1;
        index.size--;
        return new Changes(Arrays.copyOfRange(bytes, start, end(last)), copy, array -> {});
    }

    /** Lets another batch overwrite the bytes. Call it once at most, after their reservation is released. */
    public void recycle() {
        recycler.accept(bytes);
    }

    private static int slot(int change, boolean isAfter) {
        return 2 * change + (isAfter ? 1 : 0);
    }

    /** Write a change's key, row before and row after to {@link #out}, and end each, present or not. */
    public static final class Builder {
        private static final int INDEX_BYTES_PER_CHANGE = 32;

        private static final class Index {
            final int[] bounds;
            final ChangeType[] types;
            final long[] groups;
            final long[] offsets;
            final Map<Integer, RowPointer> pointers = new HashMap<>();
            int size;

            Index(int maxChanges) {
                bounds = new int[3 * maxChanges + 1];
                types = new ChangeType[maxChanges];
                groups = new long[maxChanges];
                offsets = new long[maxChanges];
            }

            void point(int change, boolean isAfter, @Nullable RowPointer pointer) {
                if (pointer != null) {
                    pointers.put(slot(change, isAfter), pointer);
                }
            }
        }

        private final Buffers buffers;
        private final JsonBytes out;
        private final Index index;

        /** Nothing more is reserved unless the changes take more than the expected bytes. */
        public Builder(int maxChanges, int expectedBytes, Buffers buffers, Memory memory) {
            memory.reserve((long) INDEX_BYTES_PER_CHANGE * maxChanges);
            this.buffers = buffers;
            this.out = new JsonBytes(buffers.take(expectedBytes, memory), memory::reserve);
            this.index = new Index(maxChanges);
        }

        public JsonBytes out() {
            return out;
        }

        public int size() {
            return index.size;
        }

        /** Gives the change that is being written the pointer to one of its rows. */
        public void point(boolean isAfter, @Nullable RowPointer pointer) {
            index.point(index.size, isAfter, pointer);
        }

        public void endKey() {
            index.bounds[3 * index.size + 1] = out.size();
        }

        public void endBefore() {
            index.bounds[3 * index.size + 2] = out.size();
        }

        public void endChange(ChangeType type, long group, long offset) {
            index.types[index.size] = type;
            index.groups[index.size] = group;
            index.offsets[index.size] = offset;
            index.bounds[3 * ++index.size] = out.size();
        }

        public Changes build() {
            return new Changes(out.array(), index, buffers::give);
        }
    }
}
