package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;
import static io.deltafeed.storage.StoreContract.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Servers, gateways and proxies whose listings give another ETag than their downloads. */
@ParameterizedClass
@EnumSource
class EtagSpellingTest {
    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    enum Spelling {
        UNQUOTED_IN_LISTINGS(tag -> tag, Spelling::quoted, 0),
        WEAK_IN_DOWNLOADS(Spelling::quoted, tag -> "W/" + quoted(tag), 0),
        UPPER_CASE_IN_LISTINGS(tag -> quoted(tag.toUpperCase(Locale.ROOT)), Spelling::quoted, 1),
        UNRELATED(tag -> quoted("0x" + tag.hashCode() + "-1"), Spelling::quoted, 1),
        CONSTANT_IN_LISTINGS(tag -> quoted("0"), Spelling::quoted, 1),
        ABSENT_IN_DOWNLOADS(Spelling::quoted, tag -> null, 1);

        final UnaryOperator<String> listed;
        final UnaryOperator<String> header;
        final int extraListings;

        Spelling(UnaryOperator<String> listed, UnaryOperator<String> header, int extraListings) {
            this.listed = listed;
            this.header = header;
            this.extraListings = extraListings;
        }

        static String quoted(String tag) {
            return '"' + tag + '"';
        }
    }

    @Parameter
    Spelling spelling;

    @AutoClose
    final FakeS3 server = new FakeS3();

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults()
            .withEntries(List.of(S3Entries.at("s3://", server.url(), "access", new Secret("secret")))));

    final TableFiles files = stores.table(StoreContract.NAME, "s3://lake/t", List.of());
    StoredFile listed;

    @BeforeEach
    void listAFile() {
        server.listedTag = spelling.listed;
        server.headerTag = spelling.header;
        server.put("t/file", "first");
        server.put("t/file.crc", "other");
        listed = files.list(files.root(), "", "").first();
    }

    @Test
    void aListedFileIsRead() throws Exception {
        assertThat(text(files.open(listed))).isEqualTo("first");
        assertThat(stores.calls(StorageCall.LIST)).isEqualTo(1 + spelling.extraListings);
    }

    @Test
    void aBrokenDownloadGoesOn() throws Exception {
        server.onBreak = () -> {};
        assertThat(text(files.open(listed))).isEqualTo("first");
        assertThat(stores.calls(StorageCall.READ)).isEqualTo(2);
    }

    @Test
    void aRewriteOfTheSameSizeIsNoticed() {
        server.put("t/file", "again");
        assertFails(ErrorCode.FILE_CHANGED, () -> text(files.open(listed)));
    }

    @Test
    void aRewriteDuringABrokenDownloadIsNoticed() {
        server.onBreak = () -> server.put("t/file", "again");
        assertFails(ErrorCode.FILE_CHANGED, () -> text(files.open(listed)));
    }
}
