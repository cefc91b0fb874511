package io.deltafeed.storage;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationTest {
    private static final Path BASE = Path.of("/etc/deltafeed");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' /data/my orders/ '                  | file:///data/my orders
            /data/50%20                           | file:///data/50%20
            ../tables/./orders                    | file:///etc/tables/orders
            at=10:00                              | file:///etc/deltafeed/at=10:00
            file:orders                           | file:///etc/deltafeed/orders
            file:/data/my orders                  | file:///data/my orders
            file:///data/my%20orders/             | file:///data/my orders
            FILE://localhost/data                 | file:///data
            s3://lake                             | s3://lake/
            s3a://lake//a b/c%20d//               | s3://lake/a b/c%20d
            s3n://lake/a+b                        | s3://lake/a+b
            abfs://c@acct.dfs.core.windows.net/t  | abfss://c@acct.dfs.core.windows.net/t
            wasb://c@Acct.blob.core.windows.net/T | abfss://c@acct.dfs.core.windows.net/T
            gs://my_bucket/t/                     | gs://my_bucket/t
            """)
    void oneSpellingForEachPlace(String typed, String canonical) {
        assertThat(Location.parse(typed, BASE)).hasToString(canonical);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                  | is empty
            hdfs://namenode/t                   | unknown scheme
            file://data/t                       | three slashes
            s3:/lake/t                          | bucket name
            s3a://<bucket-name>/t               | bucket name
            s3://lake/../t                      | '..'
            s3a://key:hunter2@lake/t            | credentials
            s3a://key:hunter2/more@lake/t       | credentials
            abfss://acct.dfs.core.windows.net/t | container@account
            """)
    void aBadLocationIsNamed(String typed, String cause) {
        assertFails(ErrorCode.INVALID_CONFIGURATION, () -> Location.parse(typed, BASE))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void everyFileIsFoundAgainByItsUri() {
        TableFiles files = new Stores(StorageSettings.defaults()).table(StoreContract.NAME, "s3a://lake/t", List.of());
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            Location file = files.root().child(RandomPaths.next(random));
            assertThat(files.resolve(files.uri(file))).isEqualTo(file);
            assertThat(URI.create(files.uri(file)).getPath()).isEqualTo("/" + file.path());
        }
    }
}
