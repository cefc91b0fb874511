package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReferencedFilesTest {
    private static final String TOKEN = "recipients:\n- {name: a, shares: [], bearerToken: '${file:secrets/token}'}\n";

    @TempDir
    Path folder;

    private final List<Config> applied = new ArrayList<>();
    private final List<String> rejections = new ArrayList<>();

    private Config load(String yaml) throws IOException {
        return Config.load(Files.writeString(folder.resolve("config.yaml"), yaml));
    }

    private String valueOf(String written, String content) throws IOException {
        Files.writeString(folder.resolve("secret"), content);
        return load("kafka:\n  a: " + written).kafka().values().get("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pä ss", "pä ss\n", "pä ss\r\n", "\uFEFFpä ss\r\n\r\n", " pä ss \n"})
    void aFileMeansTheSameHoweverItWasSaved(String content) throws IOException {
        assertThat(valueOf("x=${file:secret};", content)).isEqualTo("x=pä ss;");
    }

    @Test
    void contentKeepsItsLinesAndIsNeverExpanded() throws IOException {
        assertThat(valueOf("${file:secret}", "-----BEGIN\r\nabc\r\n-----END\r\n"))
                .isEqualTo("-----BEGIN\nabc\n-----END");
        assertThat(valueOf("'${file: " + folder.resolve("secret") + " }'", "${PATH} $${ ${file:secret} $1 \\"))
                .isEqualTo("${PATH} $${ ${file:secret} $1 \\");
    }

    @Test
    void theEarlierFormsKeepTheirMeaning() throws IOException {
        assertThat(valueOf("$${file:secret} ${file:-secret}", "content")).isEqualTo("${file:secret} secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            absent | needs the file absent, which does not exist as
            blank | which is empty
            huge | has more than 1048576 bytes
            . | is a folder
            utf16 | is not UTF-8 text
            utf16-without-mark | is not UTF-8 text
            blank/below | cannot be read
            """)
    void anUnusableFileIsNamedOnItsLineWithoutItsContent(String path, String cause) throws IOException {
        Files.writeString(folder.resolve("blank"), "\uFEFF\r\n");
        Files.writeString(folder.resolve("huge"), "hunter2".repeat(150_000));
        Files.writeString(folder.resolve("utf16"), "hunter2", StandardCharsets.UTF_16);
        Files.writeString(folder.resolve("utf16-without-mark"), "hunter2", StandardCharsets.UTF_16LE);

        assertThatThrownBy(() -> load("port: 1\nsigningKey: ${file:" + path + "}"))
                .hasMessageContainingAll("line 2: 'signingKey'", cause)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aTableThatIsFoundLaterGetsTheContentThatWasLoaded() throws IOException {
        Path topic = Files.writeString(folder.resolve("topic"), "first");
        Config config = load("shares: [{name: s, schemas: [{name: d, discover: {location: 's3://b',"
                + " defaults: {publish: {topic: '${file:topic}'}}}}]}]");
        Files.delete(topic);

        assertThat(config.discoveries()
                        .get(0)
                        .defaults()
                        .fill(new TableTemplate.Found("t", "s3://b/t", "s3://b/t", List.of()))
                        .publish())
                .map(PublishConfig::topic)
                .contains("first");
    }

    @Test
    void aSwappedLinkIsAChangeOnceTwoPollsAgree() throws IOException {
        mount("first");
        try (ConfigReloader reloader = watch(TOKEN)) {
            poll(reloader, 3);
            mount("half");
            poll(reloader, 1);
            mount("second");
            poll(reloader, 5);
        }

        assertThat(applied).map(ReferencedFilesTest::liveTokens).containsExactly(List.of("second"));
    }

    @Test
    void aMissingFileWithdrawsItsTokenUntilItIsBack() throws IOException {
        mount("first");
        try (ConfigReloader reloader = watch(TOKEN)) {
            Files.delete(folder.resolve("secrets"));
            poll(reloader, 3);
            mount("second");
            poll(reloader, 3);
        }

        assertThat(applied).map(ReferencedFilesTest::liveTokens).containsExactly(List.of(), List.of("second"));
        assertThat(rejections)
                .satisfiesExactly(
                        absent -> assertThat(absent).contains("secrets/token, which does not exist"),
                        back -> assertThat(back).isEqualTo("in use"));
    }

    @Test
    void aNewReferenceWaitsForItsFileEvenIfItsPathHasEscapes() throws IOException {
        try (ConfigReloader reloader = watch("port: 1")) {
            Files.writeString(folder.resolve("config.yaml"), "port: \"${file:\\x70ort}\"");
            poll(reloader, 6);
            Files.writeString(folder.resolve("port"), "2");
            poll(reloader, 2);
        }

        assertThat(applied).map(config -> config.server().port()).containsExactly(2);
    }

    @Test
    void aTypoBesideAReferenceKeepsItsTokenUntilTheFileChanges() throws IOException {
        mount("first");
        try (ConfigReloader reloader = watch(TOKEN)) {
            Files.writeString(folder.resolve("config.yaml"), TOKEN.replace("bearerToken", "bearerTokn"));
            poll(reloader, 3);
            assertThat(applied).isEmpty();
            mount("second");
            poll(reloader, 3);
        }

        assertThat(applied).map(ReferencedFilesTest::liveTokens).containsExactly(List.of());
    }

    /** As Kubernetes does it: the new content is in a new folder, and one link changes in one step. */
    private void mount(String token) throws IOException {
        Path data = Files.createDirectory(folder.resolve(".." + token));
        Files.writeString(data.resolve("token"), token + "\n");
        Files.move(
                Files.createSymbolicLink(folder.resolve("..draft"), data),
                folder.resolve("secrets"),
                StandardCopyOption.ATOMIC_MOVE);
    }

    private ConfigReloader watch(String yaml) throws IOException {
        return new ConfigReloader(
                folder.resolve("config.yaml"), load(yaml), applied::add, why -> rejections.add(why.orElse("in use")));
    }

    private static void poll(ConfigReloader reloader, int times) {
        IntStream.range(0, times).forEach(i -> reloader.poll());
    }

    private static List<String> liveTokens(Config config) {
        return config.access().recipients().get(0).tokens().stream()
                .filter(token -> token.expirationTime().isEmpty())
                .map(token -> token.plain().orElseThrow().value())
                .toList();
    }
}
