package io.deltafeed.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Stores rows in any way that Parquet allows, which is more than parquet-java's writer does. Each column has its own
 * codec and page version, each page has its own size and encodings, and a row may span pages.
 */
final class RandomLayout {
    private static final List<CompressionCodec> CODECS = List.of(
            CompressionCodec.SNAPPY,
            CompressionCodec.ZSTD,
            CompressionCodec.GZIP,
            CompressionCodec.LZ4,
            CompressionCodec.LZ4_RAW);

    private final Random random;
    private final Node leaf;
    private final PrimitiveType type;
    private final CompressionCodec codec;
    private final boolean isV2;
    private final boolean hasIndex;
    private final Map<Object, Integer> dictionary = new LinkedHashMap<>();

    private RandomLayout(Random random, Node leaf) {
        this.random = random;
        this.leaf = leaf;
        this.type = leaf.type().asPrimitiveType();
        this.codec = random.nextBoolean() ? CompressionCodec.UNCOMPRESSED : pick(CODECS);
        this.isV2 = random.nextBoolean();
        this.hasIndex = random.nextBoolean();
    }

    static FileParts of(MessageType schema, List<Group> rows, Random random) throws IOException {
        ParquetMetadataConverter converter = new ParquetMetadataConverter();
        var withoutRows = new org.apache.parquet.hadoop.metadata.FileMetaData(schema, Map.of(), "deltafeed tests");
        FileMetaData footer = converter.toParquetMetadata(1, new ParquetMetadata(withoutRows, List.of()));
        List<FileParts.Chunk> chunks = new ArrayList<>();
        for (int start = 0; start < rows.size(); ) {
            int end = Math.min(rows.size(), start + 1 + random.nextInt(rows.size() + 1));
            List<ColumnChunk> columns = new ArrayList<>();
            for (Node leaf : Entry.leavesOf(Node.root(schema))) {
                FileParts.Chunk chunk = new RandomLayout(random, leaf).chunk(rows.subList(start, end));
                chunks.add(chunk);
                columns.add(chunk.column());
            }
            footer.addToRow_groups(new RowGroup(columns, 0, end - start));
            start = end;
        }
        return new FileParts(footer.setNum_rows(rows.size()), chunks);
    }

    private FileParts.Chunk chunk(List<Group> rows) throws IOException {
        List<Entry> entries =
                rows.stream().flatMap(row -> Entry.of(row, leaf).stream()).toList();
        int maxPageEntries = pick(List.of(3, 20, 200, entries.size()));
        boolean mayUseDictionary = leaf.physical() != PrimitiveTypeName.BOOLEAN && random.nextBoolean();
        List<FileParts.Page> pages = new ArrayList<>();
        List<Long> firstRows = new ArrayList<>();
        long row = 0;
        for (int start = 0; start < entries.size(); ) {
            int end = Math.min(entries.size(), start + 1 + random.nextInt(maxPageEntries));
            // Only a version 1 page without an index may end within a row.
            while ((isV2 || hasIndex)
                    && end < entries.size()
                    && entries.get(end).repetition() > 0) {
                end++;
            }
            List<Entry> inPage = entries.subList(start, end);
            pages.add(dataPage(inPage, mayUseDictionary && random.nextInt(4) > 0));
            firstRows.add(row);
            row += rowStarts(inPage);
            start = end;
        }
        if (mayUseDictionary) {
            pages.add(0, dictionaryPage());
        }
        String physical = leaf.physical().name().replace("BINARY", "BYTE_ARRAY");
        ColumnMetaData column = new ColumnMetaData(
                org.apache.parquet.format.Type.valueOf(physical),
                List.of(Encoding.PLAIN),
                leaf.path(),
                codec,
                entries.size(),
                0,
                0,
                0);
        return new FileParts.Chunk(new ColumnChunk(0).setMeta_data(column), pages, hasIndex ? firstRows : List.of());
    }

    private FileParts.Page dictionaryPage() throws IOException {
        byte[] plain = Encoders.values(type, Encoding.PLAIN, List.copyOf(dictionary.keySet()));
        return new FileParts.Page(
                new PageHeader(PageType.DICTIONARY_PAGE, plain.length, 0)
                        .setDictionary_page_header(new DictionaryPageHeader(dictionary.size(), Encoding.PLAIN)),
                Encoders.compress(codec, plain));
    }

    private FileParts.Page dataPage(List<Entry> entries, boolean usesDictionary) throws IOException {
        List<Object> values =
                entries.stream().map(Entry::value).filter(Objects::nonNull).toList();
        Encoding encoding = pick(
                usesDictionary
                        ? List.of(Encoding.RLE_DICTIONARY, Encoding.PLAIN_DICTIONARY)
                        : Encoders.encodingsOf(leaf.physical()));
        byte[] data = usesDictionary ? indexes(values) : Encoders.values(type, encoding, values);
        int[] repetitions = entries.stream().mapToInt(Entry::repetition).toArray();
        int[] definitions = entries.stream().mapToInt(Entry::definition).toArray();
        if (!isV2) {
            Encoding ofLevels = random.nextInt(4) == 0 ? Encoding.BIT_PACKED : Encoding.RLE;
            byte[] plain = Encoders.concat(
                    Encoders.levelsV1(ofLevels, leaf.repetition(), repetitions),
                    Encoders.levelsV1(ofLevels, leaf.definition(), definitions),
                    data);
            return new FileParts.Page(
                    new PageHeader(PageType.DATA_PAGE, plain.length, 0)
                            .setData_page_header(new DataPageHeader(entries.size(), encoding, ofLevels, ofLevels)),
                    Encoders.compress(codec, plain));
        }
        byte[] repetitionBytes = Encoders.levelsV2(leaf.repetition(), repetitions);
        byte[] definitionBytes = Encoders.levelsV2(leaf.definition(), definitions);
        DataPageHeaderV2 header = new DataPageHeaderV2(
                        entries.size(),
                        entries.size() - values.size(),
                        rowStarts(entries),
                        encoding,
                        definitionBytes.length,
                        repetitionBytes.length)
                .setIs_compressed(random.nextInt(4) > 0);
        return new FileParts.Page(
                new PageHeader(PageType.DATA_PAGE_V2, repetitionBytes.length + definitionBytes.length + data.length, 0)
                        .setData_page_header_v2(header),
                Encoders.concat(
                        repetitionBytes,
                        definitionBytes,
                        header.isIs_compressed() ? Encoders.compress(codec, data) : data));
    }

    private byte[] indexes(List<Object> values) throws IOException {
        values.forEach(value -> dictionary.putIfAbsent(value, dictionary.size()));
        int neededBits = BytesUtils.getWidthFromMaxInt(Math.max(0, dictionary.size() - 1));
        int bitWidth = random.nextInt(4) == 0 ? random.nextInt(neededBits, Integer.SIZE + 1) : neededBits;
        return Encoders.concat(
                new byte[] {(byte) bitWidth},
                Encoders.hybrid(
                        bitWidth, values.stream().mapToInt(dictionary::get).toArray()));
    }

    private static int rowStarts(List<Entry> entries) {
        return (int) entries.stream().filter(entry -> entry.repetition() == 0).count();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
