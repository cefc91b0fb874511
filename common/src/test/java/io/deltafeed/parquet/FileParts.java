package io.deltafeed.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import shaded.parquet.org.apache.thrift.TBase;

/**
 * A Parquet file as its footer and its pages, which a test may change before it puts them together again.
 *
 * @param chunks in the order of the footer
 */
record FileParts(FileMetaData footer, List<Chunk> chunks) {
    private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

    /** @param firstRows of each data page, for the offset index; empty for a column that has none */
    record Chunk(ColumnChunk column, List<Page> pages, List<Long> firstRows) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Page(PageHeader header, byte[] body) {}

    /** Leaves out the pages' checksums, so that damage reaches the decoders. */
    static FileParts of(byte[] file) throws IOException {
        FileMetaData footer = Util.readFileMetaData(from(file, footerStart(file)));
        List<Chunk> chunks = new ArrayList<>();
        for (RowGroup group : footer.getRow_groups()) {
            for (ColumnChunk column : group.getColumns()) {
                List<Long> firstRows = column.isSetOffset_index_offset()
                        ? Util.readOffsetIndex(from(file, column.getOffset_index_offset())).getPage_locations().stream()
                                .map(PageLocation::getFirst_row_index)
                                .toList()
                        : List.of();
                chunks.add(new Chunk(column, pagesOf(file, column.getMeta_data()), firstRows));
            }
        }
        return new FileParts(footer, chunks);
    }

    static int footerStart(byte[] file) {
        int lengthStart = file.length - MAGIC.length - Integer.BYTES;
        return lengthStart
                - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(lengthStart);
    }

    byte[] join() throws IOException {
        return join(0, 0, struct -> {});
    }

    /**
     * Works out all sizes and offsets. Padding makes a file large at little cost.
     *
     * @param lastEdit sees a copy of each page header, each offset index and the footer, just before that is written
     */
    byte[] join(int paddingBeforePages, int paddingAfterPages, Consumer<TBase<?, ?>> lastEdit) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(MAGIC);
        out.write(new byte[paddingBeforePages]);
        List<OffsetIndex> indexes = new ArrayList<>();
        for (Chunk chunk : chunks) {
            indexes.add(writePages(chunk, out, lastEdit));
        }
        for (int i = 0; i < chunks.size(); i++) {
            ColumnChunk column = chunks.get(i).column();
            column.unsetColumn_index_offset();
            column.unsetColumn_index_length();
            if (!chunks.get(i).firstRows().isEmpty()) {
                int start = out.size();
                lastEdit.accept(indexes.get(i));
                Util.writeOffsetIndex(indexes.get(i), out);
                column.setOffset_index_offset(start).setOffset_index_length(out.size() - start);
            }
        }
        out.write(new byte[paddingAfterPages]);
        int footerStart = out.size();
        FileMetaData edited = footer.deepCopy();
        lastEdit.accept(edited);
        Util.writeFileMetaData(edited, out);
        BytesUtils.writeIntLittleEndian(out, out.size() - footerStart);
        out.write(MAGIC);
        return out.toByteArray();
    }

    private static OffsetIndex writePages(Chunk chunk, ByteArrayOutputStream out, Consumer<TBase<?, ?>> lastEdit)
            throws IOException {
        ColumnMetaData column = chunk.column().getMeta_data();
        int chunkStart = out.size();
        long uncompressedBytes = 0;
        List<PageLocation> locations = new ArrayList<>();
        Iterator<Long> firstRows = chunk.firstRows().iterator();
        column.unsetDictionary_page_offset();
        for (Page page : chunk.pages()) {
            int start = out.size();
            PageHeader header = page.header().deepCopy().setCompressed_page_size(page.body().length);
            lastEdit.accept(header);
            Util.writePageHeader(header, out);
            uncompressedBytes += out.size() - start + page.header().getUncompressed_page_size();
            out.write(page.body());
            if (page.header().getType() == PageType.DICTIONARY_PAGE) {
                column.setDictionary_page_offset(start);
            } else {
                locations.add(new PageLocation(start, out.size() - start, firstRows.hasNext() ? firstRows.next() : 0));
            }
        }
        column.setData_page_offset(
                        locations.isEmpty() ? chunkStart : locations.get(0).getOffset())
                .setTotal_compressed_size(out.size() - chunkStart)
                .setTotal_uncompressed_size(uncompressedBytes);
        return new OffsetIndex(locations);
    }

    private static List<Page> pagesOf(byte[] file, ColumnMetaData column) throws IOException {
        long start = column.getDictionary_page_offset() > 0
                ? column.getDictionary_page_offset()
                : column.getData_page_offset();
        var in = new ByteArrayInputStream(file, (int) start, (int) column.getTotal_compressed_size());
        List<Page> pages = new ArrayList<>();
        while (in.available() > 0) {
            PageHeader header = Util.readPageHeader(in);
            header.unsetCrc();
            pages.add(new Page(header, in.readNBytes(header.getCompressed_page_size())));
        }
        return pages;
    }

    private static ByteArrayInputStream from(byte[] file, long offset) {
        return new ByteArrayInputStream(file, (int) offset, file.length - (int) offset);
    }
}
