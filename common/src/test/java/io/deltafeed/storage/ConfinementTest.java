package io.deltafeed.storage;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfinementTest {
    private static final TableName NAME = new TableName("sales", "default", "orders");

    private final Stores stores = new Stores(StorageSettings.defaults());
    private final TableFiles files = stores.table(
            NAME, "s3a://lake/db/orders/", List.of("wasbs://old@acct.blob.core.windows.net/source", "gs://whole"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            part-0.parquet                       | s3://lake/db/orders/part-0.parquet
            day=a%20b/c+d.parquet                | s3://lake/db/orders/day=a b/c+d.parquet
            day=a b/50%.parquet                  | s3://lake/db/orders/day=a b/50%.parquet
            at=10%253A00/x                       | s3://lake/db/orders/at=10%3A00/x
            at=10:00/x?y#z                       | s3://lake/db/orders/at=10:00/x?y#z
            %C3%A9t%c3%a9/été                    | s3://lake/db/orders/été/été
            %252E%252E/x                         | s3://lake/db/orders/%2E%2E/x
            ./a//b/../..x                        | s3://lake/db/orders/a/..x
            ../orders/x                          | s3://lake/db/orders/x
            /db/orders/x                         | s3://lake/db/orders/x
            s3n://lake/db/orders/a%20b           | s3://lake/db/orders/a b
            abfs://old@acct.dfs.core.windows.net/source/x | abfss://old@acct.dfs.core.windows.net/source/x
            gs://whole/x                         | gs://whole/x
            """)
    void resolvesPathsInsideTheRoots(String path, String expected) {
        assertThat(files.resolve(path)).hasToString(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ".",
                "../secret/x",
                "a/../../x",
                "%2E%2E/x",
                "..%2Fx",
                "../../../../x",
                "../orders-private/x",
                "/etc/passwd",
                "%2Fetc/passwd",
                "file:///db/orders/x",
                "s3://lake/db/orders2/x",
                "s3://lake2/db/orders/x",
                "s3://lake/db/orders/%2e%2e/x",
                "gs://lake/db/orders/x",
                "gs://whole/",
                "https://lake/db/orders/x"
            })
    void refusesPathsOutside(String path) {
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.resolve(path)).hasMessageContaining("auxiliaryLocations");
    }

    @Test
    void refusesALocationThatDidNotComeFromResolve() {
        Location other = new Location("s3", "lake", "db/other/x");
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.stat(other));
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.open(other, 0, 1));
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.list(other, "", ""));
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.root().child("../other"));
    }

    @Test
    void aPathCannotStartALineOfItsOwnInAMessage() {
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.resolve("../a%0Ab"))
                .hasMessageNotContaining("\n");
    }

    @Test
    void urisKeepTheConfiguredScheme() {
        assertThat(files.uri(files.resolve("day=a%20b/c+%25"))).isEqualTo("s3a://lake/db/orders/day%3Da%20b/c%2B%25");
        assertThat(files.uri(files.resolve("abfss://old@acct.dfs.core.windows.net/source/x")))
                .isEqualTo("wasbs://old@acct.blob.core.windows.net/source/x");
    }

    @Test
    void aBadLocationFailsOnlyWhenItIsUsed() {
        TableFiles sample = stores.table(NAME, "s3a://<bucket-name>/<the-table-path>", List.of());
        assertFails(ErrorCode.INVALID_CONFIGURATION, sample::root).hasMessageContaining("<bucket-name>");
    }
}
