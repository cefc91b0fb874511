package io.deltafeed.server;

import static io.deltafeed.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.testkit.RepeatedKeyTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuplicateKeysTest {
    private static final String KEYED = "historyShared: true, accessModes: [rows], keys: id";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"startingVersion=0", "snapshot=true"})
    void twoRowsWithOneKeyAreRefusedUnlessTheClientAllowsThem(String query) {
        Client client = TestServer.shared().serveTables(table("t", RepeatedKeyTable.write(folder), KEYED));

        assertThat(client.rows("t", query + "&duplicateKeys=allow").events()).hasSize(2);
        assertThat(client.rows("t", query).refusal(400, "DUPLICATE_KEY"))
                .contains("duplicateKeys=allow")
                .doesNotContain("4711");
    }

    @Test
    void theTablesSettingIsTheDefault() {
        Client client = TestServer.shared()
                .serveTables(table(
                        "t", RepeatedKeyTable.write(folder), KEYED + ", publish: {rows: {duplicateKeys: allow}}"));

        assertThat(client.rows("t", "startingVersion=0").events()).hasSize(2);
        client.rows("t", "startingVersion=0&duplicateKeys=stop").refusal(400, "DUPLICATE_KEY");
    }
}
