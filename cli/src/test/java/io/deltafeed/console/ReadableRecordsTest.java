package io.deltafeed.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class ReadableRecordsTest {
    private static final String UPDATE = """
            {"before":{"id":7,"item":"rug","status":"new"},"after":{"id":7,"item":"rug","status":"on hold"},"op":"u",
             "source":{"table":"s.d.t","version":2}}""";

    @Test
    void aFileLineShowsItsIdAndNeverItsSignedUrl() {
        String delta = """
                {"file":{"id":"0123456789ab","deltaSingleAction":{"add":{"path":"http://h/f?sig=x","size":9,
                 "partitionValues":{"day":"mon"},"stats":"{\\"numRecords\\":3}"}}}}""";
        String parquet = """
                {"cdf":{"id":"0123456789ab","url":"http://h/f?sig=x","size":9}}""";

        assertThat(line(delta)).isEqualTo("s.d.t  v2    line add       file 01234567, 9 bytes, 3 rows, day=mon");
        assertThat(line(parquet)).isEqualTo("s.d.t  v2    line cdf       file 01234567, 9 bytes");
    }

    @Test
    void aMetadataLineShowsTheColumnsIfItsSchemaCanBeRead() {
        String schema = """
                {"type":"struct","fields":[{"name":"id","type":"long"},{"name":"day","type":"date"}]}""";
        String metadata = "{\"metaData\":{\"schemaString\":%s}}";

        assertThat(line(metadata.formatted(Json.MAPPER.writeValueAsString(schema))))
                .endsWith("columns id, day");
        assertThat(line(metadata.formatted("\"{\""))).endsWith("columns ");
    }

    @Test
    void anUpdateShowsItsKeyAndWhatChangedInBothFormats() {
        String expected = "s.d.t  v2    row  update    id=7 status: new -> \"on hold\"";

        assertThat(describe("{\"id\":7}", UPDATE)).isEqualTo(expected);
        assertThat(describe("{\"schema\":{},\"payload\":{\"id\":7}}", "{\"schema\":{},\"payload\":" + UPDATE + "}"))
                .isEqualTo(expected);
    }

    @Test
    void aDeleteShowsTheRowThatWent() {
        assertThat(describe(null, """
                {"before":{"id":7,"note":null},"after":null,"op":"d","source":{"table":"s.d.t","version":2}}""")).endsWith("row  delete    id=7 note=null");
        assertThat(describe("{\"id\":7}", null)).isEqualTo("tombstone {\"id\":7}");
    }

    @Test
    void aForeignRecordIsShownAsTextThatCannotSteerTheTerminal() {
        assertThat(describe("key", "one\ntwo\033[2J")).isEqualTo("key one\\ntwo\\u001b[2J");
    }

    private static String line(String value) {
        ConsumerRecord<String, String> record = new ConsumerRecord<>("topic", 0, 0, "s.d.t", value);
        record.headers().add("deltafeed.version", "2".getBytes(UTF_8));
        return ReadableRecords.describe(record);
    }

    private static String describe(String key, String value) {
        return ReadableRecords.describe(new ConsumerRecord<>("topic", 0, 0, key, value));
    }
}
