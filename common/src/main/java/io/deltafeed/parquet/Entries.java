package io.deltafeed.parquet;

import org.jspecify.annotations.Nullable;

/**
 * Whole rows of one leaf column. An entry's definition level says how much of its path is not null, and its repetition
 * level which list it continues; 0 begins a row. An entry's value, if it has one, is at the entry's own index.
 */
public final class Entries {
    private final Values values;
    private final int maxDefinition;
    /** Null if every entry has a value. */
    private final int @Nullable [] definitions;
    /** Null if every entry is a row. */
    private final int @Nullable [] repetitions;

    private int size;

    Entries(int size, Values values, int maxDefinition, int @Nullable [] definitions, int @Nullable [] repetitions) {
        this.size = size;
        this.values = values;
        this.maxDefinition = maxDefinition;
        this.definitions = definitions;
        this.repetitions = repetitions;
    }

    public int size() {
        return size;
    }

    public Values values() {
        return values;
    }

    public boolean mayLackValues() {
        return definitions != null;
    }

    public boolean hasValue(int entry) {
        return definition(entry) == maxDefinition;
    }

    public int definition(int entry) {
        return definitions == null ? maxDefinition : definitions[entry];
    }

    public int repetition(int entry) {
        return repetitions == null ? 0 : repetitions[entry];
    }

    /** Closes the gaps that the other rows leave. */
    void keepRows(boolean[] wanted) {
        int kept = 0;
        for (int entry = 0, row = -1; entry < size; entry++) {
            row += repetition(entry) == 0 ? 1 : 0;
            if (wanted[row]) {
                values.move(entry, kept);
                if (definitions != null) {
                    definitions[kept] = definitions[entry];
                }
                if (repetitions != null) {
                    repetitions[kept] = repetitions[entry];
                }
                kept++;
            }
        }
        size = kept;
    }
}
