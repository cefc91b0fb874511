package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.testkit.S3Server;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The refusals. What granted credentials can do is in {@link MinioStoreTest}. */
class S3GrantsTest {
    @AutoClose
    static final S3Server SERVER = S3Server.start();

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults()
            .withEntries(List.of(
                    S3Entries.at("s3://", SERVER.endpoint(), S3Server.ACCESS_KEY, new Secret(S3Server.SECRET_KEY)))));

    private void grant(String configured, Optional<String> asked) {
        stores.grantReading(
                stores.table(StoreContract.NAME, configured, List.of()), asked, Duration.ofHours(1), "acme");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3://lake", "s3://lake/db/t2", "s3://lake/db/t/..", "s3://other/db/t", "/db/t", ""})
    void anotherLocationIsRefused(String asked) {
        assertFails(ErrorCode.INVALID_REQUEST, () -> grant("s3://lake/db/t", Optional.of(asked)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3://lake/a*", "s3://lake/a?", "s3://lake/${aws:username}"})
    void aPathThatAPolicyWouldReadAsAPatternIsRefused(String configured) {
        assertFails(ErrorCode.INVALID_CONFIGURATION, () -> grant(configured, Optional.empty()))
                .hasMessageContaining("pattern");
    }

    @Test
    void onlyS3GivesThem() {
        assertFails(ErrorCode.INVALID_REQUEST, () -> grant("/data/t", Optional.empty()))
                .hasMessageContaining("S3");
    }

    @Test
    void aServerWithoutStsIsNamed() {
        assertFails(ErrorCode.STORAGE_DENIED, () -> grant("s3://lake/t", Optional.empty()))
                .hasMessageContaining("STS");
    }
}
