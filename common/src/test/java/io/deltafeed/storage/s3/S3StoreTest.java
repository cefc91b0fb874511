package io.deltafeed.storage.s3;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.core.Sequence;
import io.deltafeed.storage.LocalTables;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageCall;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import io.deltafeed.storage.cloud.CloudContract;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.S3Server;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class S3StoreTest extends CloudContract {
    @AutoClose
    static final S3Server SERVER = S3Server.start();

    private static StorageEntry.S3 entry(String prefix, String secretKey) {
        return S3Entries.at(prefix, SERVER.endpoint(), S3Server.ACCESS_KEY, new Secret(secretKey));
    }

    @Override
    protected StorageSettings settings() {
        return StorageSettings.defaults().withEntries(List.of(entry("s3://", S3Server.SECRET_KEY)));
    }

    @Override
    protected StorageSettings withWrongKey() {
        return settings().withEntries(List.of(entry("s3://", "wrong")));
    }

    @Override
    protected String base() {
        return "s3a://" + S3Server.BUCKET + "/my tables";
    }

    @Override
    protected String absentBucket() {
        return "s3://absent";
    }

    @Override
    protected void write(Location file, byte[] content) {
        SERVER.put(file.path(), content);
    }

    @Test
    void aListingFetchesOnlyThePagesThatAreRead() throws Exception {
        for (int i = 1000; i < 2100; i++) {
            put("f" + i, "");
        }
        try (Sequence<StoredFile> listing = files.list(root, "", "f1010")) {
            assertThat(listing.next().location().name()).isEqualTo("f1011");
            assertThat(stores.calls(StorageCall.LIST)).isEqualTo(1);
            assertThat(names(listing)).hasSize(1088).isSorted().doesNotHaveDuplicates();
        }
        assertThat(names(files.list(root, "", "f2097"))).containsExactly("f2098", "f2099");
        assertThat(stores.calls(StorageCall.LIST)).isEqualTo(3);
    }

    @Test
    void anOutageIsNamedAndPasses() throws Exception {
        Location file = put("file", "x");
        SERVER.stop();
        try {
            assertFails(
                            ErrorCode.STORAGE_UNAVAILABLE,
                            () -> files.list(root, "", "").first())
                    .hasMessageContaining("Connection refused");
            assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> files.stat(file));
            assertFails(ErrorCode.STORAGE_UNAVAILABLE, () -> files.open(file, 0, 1));
        } finally {
            SERVER.resume();
        }
        assertThat(text(files.open(file, 0, 1))).isEqualTo("x");
    }

    @Test
    void aStreamGoesOnAfterItsConnectionBroke() throws Exception {
        byte[] content = moreThanSocketsBuffer(1);
        write(root.child("large"), content);
        try (InputStream stream = files.open(root.child("large"), 0, Long.MAX_VALUE)) {
            SERVER.stop();
            SERVER.resume();
            assertThat(Arrays.mismatch(stream.readAllBytes(), content)).isEqualTo(-1);
        }
        assertThat(stores.calls(StorageCall.READ)).isEqualTo(2);
    }

    @Test
    void aStreamDoesNotGoOnInAnotherStateOfTheFile() throws Exception {
        write(root.child("large"), moreThanSocketsBuffer(1));
        try (InputStream stream = files.open(root.child("large"), 0, Long.MAX_VALUE)) {
            SERVER.stop();
            write(root.child("large"), moreThanSocketsBuffer(2));
            SERVER.resume();
            assertFails(ErrorCode.FILE_CHANGED, stream::readAllBytes);
        }
    }

    private static byte[] moreThanSocketsBuffer(long seed) {
        byte[] content = new byte[24 << 20];
        new Random(seed).nextBytes(content);
        return content;
    }

    @Test
    void manyStreamsMayBeOpenAtOnce() throws Exception {
        Location file = put("file", "xy");
        List<InputStream> streams = new ArrayList<>();
        for (int i = 0; i < 130; i++) {
            streams.add(files.open(file, 0, 2));
        }
        for (InputStream stream : streams) {
            assertThat(text(stream)).isEqualTo("xy");
        }
    }

    @Test
    void theLongestPrefixWinsByWholeSegments() throws Exception {
        Location file = put("file", "x");
        String almost = root.toString().substring(0, root.toString().length() - 1);
        StorageSettings settings = settings()
                .withEntries(List.of(
                        entry("s3://", "wrong"),
                        entry("s3n://lake/my tables/", S3Server.SECRET_KEY),
                        entry("s3://lake", "wrong"),
                        entry(almost, "wrong")));
        assertThat(stores.with(settings).table(NAME, root.toString(), List.of()).stat(file))
                .isPresent();
    }

    @Test
    void urlsPointAtThePublicEndpoint() throws Exception {
        URI byName = URI.create("http://localhost:" + SERVER.endpoint().getPort());
        StorageEntry.S3 own = entry("s3://", S3Server.SECRET_KEY);
        StorageEntry entry = new StorageEntry.S3(
                own.prefix(),
                new Endpoints(own.endpoints().own(), Optional.of(byName)),
                Optional.empty(),
                Optional.empty(),
                own.keys(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
        String url = stores.with(settings().withEntries(List.of(entry)))
                .table(NAME, root.toString(), List.of())
                .signer()
                .sign(put("file", "x"));
        assertThat(url).startsWith(byName + "/lake/my%20tables/");
        assertThat(get(url).body()).isEqualTo("x");
    }

    @Test
    void aTableListsAsOnDisk(@TempDir Path folder) {
        Path table = Corpus.unpack("clock-skew", folder);
        TableFiles copy = stores.table(NAME, SERVER.upload(table, root.path()), List.of());
        assertThat(log(copy)).isNotEmpty().isEqualTo(log(LocalTables.at(table)));
    }

    private static List<String> log(TableFiles table) {
        return table.list(table.root().child("_delta_log"), "", "")
                .map(file -> file.location().name() + " " + file.size() + " " + file.modifiedMillis())
                .toList();
    }

    @Test
    void writingReplacesOnlyWhenAsked() throws Exception {
        Location file = root.child("a b");
        assertThat(stores.write(file, new byte[] {'1'}, false)).isTrue();
        assertThat(stores.write(file, new byte[] {'2'}, false)).isFalse();
        assertThat(text(files.open(file, 0, 9))).isEqualTo("1");
        assertThat(stores.write(file, new byte[] {'3'}, true)).isTrue();
        assertThat(text(files.open(file, 0, 9))).isEqualTo("3");
    }
}
