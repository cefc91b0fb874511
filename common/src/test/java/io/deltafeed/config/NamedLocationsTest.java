package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Locations that name a table in a share or in Glue. */
class NamedLocationsTest {
    @TempDir
    Path folder;

    @Test
    void aProfileFileStartsAtTheConfigurationAndItsTableHasOnlyRows() {
        TableConfig table = table("location: 'secrets/../partner.share#sales.default.orders', publish: {rows: {}}", "");
        assertThat(table.location()).isEqualTo(folder + "/partner.share#sales.default.orders");
        assertThat(table.accessModes()).containsExactly(TableConfig.AccessMode.ROWS);
        assertThat(table.publish().orElseThrow().lines()).isFalse();
        assertThat(table("location: 'file://" + folder + "/partner.share#sales.default.orders'", "")
                        .location())
                .isEqualTo(table.location());
    }

    @Test
    void aFolderWithAHashInItsNameStaysAFolder() throws IOException {
        Files.createDirectory(folder.resolve("old#a.b.c"));
        assertThat(Stream.of("old#a.b.c", "orders#2", "lake#1.0/orders", "s3://lake/orders#a.b.c"))
                .noneMatch(location -> table("location: '" + location + "'", "").isFromShare());
        assertThat(table("location: 'new#a.b.c'", "").isFromShare()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "location: 'p.share#a.b.c', publish: {lines: true, rows: {}}||cannot be published for s.d.t, which comes from a share",
                "location: 'p.share#a.b.c', publish: true||Add 'rows: {}'",
                "location: 'p.share#a.b.c', accessModes: [url, rows]||only rows for a table from a share",
                "location: 'p.share#a.b'||as PROFILE#share.schema.table. For a whole schema, use 'discover'",
                "location: 's3://secrets/p.share#a.b.c'||a profile file on this machine",
                "location: 'glue://sales'||as glue://database.table",
                "location: t|remoteShares: {pollIntervalSeconds: 1}|from 10",
                "location: t|remoteShares: {privateHosts: ['minio*']}|one host, domain, address or range"
            })
    void aMistakeIsNamed(String settings, String top, String complaint) {
        assertThatThrownBy(() -> table(settings, top == null ? "" : top)).hasMessageContaining(complaint);
    }

    private TableConfig table(String settings, String top) {
        String yaml = top + "\nshares: [{name: s, schemas: [{name: d, tables: [{name: t, " + settings + "}]}]}]";
        return Config.parse(yaml, folder.resolve("deltafeed.yaml"), Map.of())
                .tables()
                .get(0);
    }
}
