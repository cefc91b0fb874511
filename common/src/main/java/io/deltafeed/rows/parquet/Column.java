package io.deltafeed.rows.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the entries of one leaf column in a row group. An entry's definition level says how much of its path
 * is not null, and its repetition level which list it continues; 0 begins a row.
 */
final class Column {
    private static final int ENDED = -1;

    private final FileBytes file;
    private final ColumnDescriptor descriptor;
    private final int maxDefinition;
    private @Nullable ChunkPages pages;
    private @Nullable Page page;
    private int leftInPage;
    private int definition = ENDED;
    private int repetition;

    Column(FileBytes file, ColumnDescriptor descriptor) {
        this.file = file;
        this.descriptor = descriptor;
        this.maxDefinition = descriptor.getMaxDefinitionLevel();
    }

    List<String> path() {
        return List.of(descriptor.getPath());
    }

    /** Begins a row group at one of its rows. */
    void open(ColumnChunkMetaData chunk, int windowBytes, long row) throws IOException {
        pages = new ChunkPages(file, descriptor, chunk, windowBytes);
        skip(0, row);
    }

    /** Moves from the start of one row to the start of a later one. */
    void skip(long fromRow, long toRow) throws IOException {
        long row = Objects.requireNonNull(pages).skipTowards(toRow);
        if (row == ChunkPages.UNKNOWN) {
            row = fromRow;
        } else {
            leftInPage = 0;
            advance();
        }
        for (; row < toRow; row++) {
            skipValue(0);
        }
    }

    int definition() {
        if (definition == ENDED) {
            throw new IllegalStateException("the column " + path() + " has fewer rows than its row group");
        }
        return definition;
    }

    int repetition() {
        return repetition;
    }

    boolean hasValue() {
        return definition() == maxDefinition;
    }

    /** An entry's value must be read from here, once, before advancing. */
    @SuppressWarnings("NullAway") // An entry that has a value has a page.
    ValuesReader values() {
        return page.values();
    }

    @SuppressWarnings("NullAway") // So has a column with entries left.
    void advance() {
        if (leftInPage == 0 && !turnPage()) {
            definition = ENDED;
            repetition = 0;
            return;
        }
        leftInPage--;
        definition = page.definitionLevels().getAsInt();
        repetition = page.repetitionLevels().getAsInt();
    }

    /** Passes over all the entries of one value, which lies within that many lists. */
    void skipValue(int enclosingLists) {
        do {
            if (hasValue()) {
                values().skip();
            }
            advance();
        } while (repetition > enclosingLists);
    }

    private boolean turnPage() {
        try {
            do {
                page = Objects.requireNonNull(pages).next();
            } while (page != null && page.entries() <= 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        leftInPage = page == null ? 0 : page.entries();
        return page != null;
    }
}
