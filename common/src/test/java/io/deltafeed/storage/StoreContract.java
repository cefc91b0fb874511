package io.deltafeed.storage;

import static io.deltafeed.storage.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Sequence;
import io.deltafeed.core.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store does alike. Each test has a table folder of its own. */
public abstract class StoreContract {
    public static final TableName NAME = new TableName("sales", "default", "orders");
    public static final List<String> AWKWARD_NAMES =
            List.of("a b", "a+b", "a%20b", "day=1&x", "été 日本", "q?h#", "it's(1)*~", "at=10:00;@,$");

    protected Stores stores;
    protected TableFiles files;
    protected Location root;

    protected abstract StorageSettings settings();

    /** A location below which tables may be made. */
    protected abstract String base();

    protected abstract void write(Location file, byte[] content) throws Exception;

    @BeforeEach
    void openTable() {
        stores = new Stores(settings());
        files = stores.table(NAME, base() + "/" + UUID.randomUUID(), List.of());
        root = files.root();
    }

    @AfterEach
    void closeStores() {
        stores.close();
    }

    protected Location put(String path, String text) throws Exception {
        write(root.child(path), text.getBytes(UTF_8));
        return root.child(path);
    }

    public static String text(InputStream stream) throws IOException {
        try (stream) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }

    public static List<String> names(Sequence<StoredFile> listing) {
        return listing.map(file -> file.location().name()).toList();
    }

    @Test
    void listsTheFilesAfterANameInOrder() throws Exception {
        for (String path : List.of("log/2", "log/1", "log/3", "log/2.crc", "log/sub/4", "log2/5", "log.6")) {
            put(path, "x");
        }
        Location log = root.child("log");
        assertThat(names(files.list(log, "", ""))).containsExactly("1", "2", "2.crc", "3");
        assertThat(names(files.list(log, "", "2"))).containsExactly("2.crc", "3");
        assertThat(names(files.list(log, "", "15"))).containsExactly("2", "2.crc", "3");
        assertThat(names(files.list(log, "", "3"))).isEmpty();
        assertThat(files.folders(root).toList()).containsExactlyInAnyOrder(log, root.child("log2"));
    }

    @Test
    void listsOnlyTheFilesWhoseNamesHaveAPrefix() throws Exception {
        for (String path : List.of("log/-", "log/01", "log/02", "log/03/4", "log/05", "log/1", "log/_sub/06")) {
            put(path, "x");
        }
        Location log = root.child("log");
        assertThat(names(files.list(log, "0", ""))).containsExactly("01", "02", "05");
        assertThat(names(files.list(log, "0", "01"))).containsExactly("02", "05");
        assertThat(names(files.list(log, "02", ""))).containsExactly("02");
        assertThat(names(files.list(log, "0", "05"))).isEmpty();
    }

    @Test
    void whatIsAbsentIsEmptyOrNamed() throws Exception {
        put("folder/file", "x");
        Location absent = root.child("absent");
        assertThat(files.list(absent, "", "").toList()).isEmpty();
        assertThat(files.list(root.child("folder/file/below"), "", "").toList()).isEmpty();
        assertThat(files.folders(absent).toList()).isEmpty();
        assertThat(files.stat(absent)).isEmpty();
        assertThat(files.stat(root.child("folder"))).isEmpty();
        assertFails(ErrorCode.FILE_MISSING, () -> text(files.open(absent, 0, 1)))
                .hasMessageContaining("absent");
    }

    @Test
    void aListingAndAStatAgree() throws Exception {
        StoredFile stated = files.stat(put("file", "hello")).orElseThrow();
        StoredFile listed = files.list(root, "", "").first();
        assertThat(listed.size()).isEqualTo(stated.size()).isEqualTo(5);
        assertThat(listed.tag()).isEqualTo(stated.tag());
        assertThat(listed.modifiedMillis() - stated.modifiedMillis()).isBetween(-1000L, 1000L);
        assertThat(text(files.open(listed))).isEqualTo("hello");
        assertThat(text(files.open(stated))).isEqualTo("hello");
    }

    @Test
    void readsRanges() throws Exception {
        Location file = put("file", "0123456789");
        assertThat(text(files.open(file, 2, 3))).isEqualTo("234");
        assertThat(text(files.open(file, 8, 100))).isEqualTo("89");
        assertThat(text(files.open(file, 1, Long.MAX_VALUE))).isEqualTo("123456789");
        assertThat(text(files.open(file, 3, 0))).isEmpty();
        assertThat(text(files.open(file, 10, 5))).isEmpty();
        assertThat(text(files.open(file, 50, 5))).isEmpty();
    }

    @Test
    void readsAnEmptyFile() throws Exception {
        Location file = put("empty", "");
        assertThat(text(files.open(files.stat(file).orElseThrow()))).isEmpty();
        assertThat(text(files.open(file, 0, 10))).isEmpty();
    }

    @Test
    void readsALargeFileAndMayLeaveItEarly() throws Exception {
        byte[] content = new byte[3 << 20];
        new Random(1).nextBytes(content);
        Location file = root.child("large");
        write(file, content);
        try (InputStream early = files.open(file, 5, Long.MAX_VALUE)) {
            assertThat(early.read()).isEqualTo(content[5] & 0xff);
            early.skipNBytes(1 << 20);
            assertThat(early.read()).isEqualTo(content[6 + (1 << 20)] & 0xff);
        }
        try (InputStream whole = files.open(files.stat(file).orElseThrow())) {
            assertThat(whole.readAllBytes()).isEqualTo(content);
        }
    }

    @Test
    void aRewrittenFileIsNotReadAsTheListedOne() throws Exception {
        put("file", "first");
        StoredFile listed = files.list(root, "", "").first();
        put("file", "second");
        assertThat(files.list(root, "", "").first().tag()).isNotEqualTo(listed.tag());
        assertFails(ErrorCode.FILE_CHANGED, () -> text(files.open(listed)));
    }

    @Test
    void namesSurviveWhateverTheyHold() throws Exception {
        for (String name : AWKWARD_NAMES) {
            Location file = put(name + "/" + name, name);
            assertThat(files.list(root.child(name), "", "")
                            .map(StoredFile::location)
                            .toList())
                    .containsExactly(file);
            assertThat(text(files.open(files.stat(file).orElseThrow()))).isEqualTo(name);
            assertThat(files.resolve(files.uri(file))).isEqualTo(file);
        }
        assertThat(files.folders(root).map(Location::name).toList()).containsExactlyInAnyOrderElementsOf(AWKWARD_NAMES);
    }

    @Test
    void countsCalls() throws Exception {
        Location file = put("file", "x");
        text(files.open(files.list(root, "", "").first()));
        text(files.open(file, 0, 1));
        files.stat(file);
        files.signer().sign(file);
        assertThat(List.of(StorageCall.values()).stream().map(stores::calls)).containsExactly(1L, 1L, 2L);
    }

    @Test
    void signsNothingOutsideTheTable() {
        Location neighbour = new Location(root.scheme(), root.authority(), root.path() + "2/file");
        assertFails(ErrorCode.PATH_OUTSIDE_TABLE, () -> files.signer().sign(neighbour));
    }

    @Test
    void itTellsWhetherAFolderHasAFileBehindAnyNumberOfFolders() throws Exception {
        for (int i = 0; i < 12; i++) {
            put("log/0" + i + "/deeper", "x");
        }
        put("log/_other", "x");
        assertThat(files.hasFile(root.child("log"), "0")).isFalse();
        assertThat(files.hasFile(root.child("absent"), "")).isFalse();

        put("log/0z", "x");

        assertThat(files.hasFile(root.child("log"), "0")).isTrue();
    }
}
