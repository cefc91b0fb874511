package io.deltafeed.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.deltafeed.config.TableConfig.AccessMode;
import io.deltafeed.core.Secret;
import io.deltafeed.policy.PolicyConfig;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the reloader hands on of a file that it rejects. */
class RejectedFileTest {
    private static final String HASH = BearerToken.hash("hashed-secret").value();

    /** The environment of a running process cannot be set, so a variable that every process has stands in for a token. */
    private static final String FILE = """
            signingKey: a-key-for-the-urls
            authorization:
              bearerToken: all-secret
            metrics:
              bearerToken: "metrics#a secret"
            recipients:
              - name: acme
                shares:
                  - sales
                  - acme
                tokens:
                  - name: old
                    bearerToken: old-secret
                  - bearerToken: 'it''s new'
                  - bearerToken: ${PATH}
              - name: beta
                bearerTokenSha256: %s
                shares: [sales]
                oidc:
                  issuer: https://login.test/realm
                  audience: deltafeed
                  subject: beta
            shares:
              - name: sales
                schemas:
                  - name: default
                    tables:
                      - name: staff
                        location: /lake/staff
                        historyShared: true
                        accessModes: [url, rows]
                        publish:
                          rows: {}
                      - name: orders
                        location: /lake/orders
                        historyShared: true
                        policy:
                          exclude: [card]
                          where: id > 0
              - name: acme
                schemas:
                  - name: found
                    discover:
                      location: /lake
                      defaults:
                        historyShared: false
                        accessModes: [rows]
                    tables:
                      - name: events
                        historyShared: true
            """.formatted(HASH);

    private static final List<String> MISTAKES = List.of("prot: 1\n", "port: [\n", "port: 1\nport: 2\n", "\tport: 1\n");

    @TempDir
    Path folder;

    private Path file;
    private Config loaded;
    private Config inUse;
    private Optional<String> rejection = Optional.empty();
    private ConfigReloader reloader;

    @BeforeEach
    void load() throws IOException {
        file = Files.writeString(folder.resolve("deltafeed.yaml"), FILE);
        loaded = Config.load(file);
        inUse = loaded;
        reloader = new ConfigReloader(file, loaded, changed -> inUse = changed, cause -> rejection = cause);
    }

    @AfterEach
    void close() {
        reloader.close();
    }

    private void save(String text) throws IOException {
        Files.writeString(file, text);
        poll(2);
    }

    private void poll(int times) {
        IntStream.range(0, times).forEach(i -> reloader.poll());
    }

    /** Saves the edit with each kind of mistake, before it and after it. The good file in between gives all back. */
    private void withEachMistake(String before, String after, Runnable check) throws IOException {
        assertThat(FILE).contains(before);
        String edited = FILE.replace(before, after);
        List<String> texts = new ArrayList<>();
        MISTAKES.forEach(mistake -> texts.addAll(List.of(edited + mistake, "version: 1\n" + mistake + edited)));
        texts.add(edited.replace(
                "  - name: acme\n    schemas", "  - name: more\n    schemas: {{\n  - name: acme\n    schemas"));
        for (String text : texts) {
            save(text);
            assertThat(rejection).isPresent();
            assertThatCode(check::run).as(text).doesNotThrowAnyException();
            save(FILE);
            assertThat(rejection).isEmpty();
            assertThat(inUse).isEqualTo(loaded);
        }
    }

    private List<String> endedTokens() {
        return Stream.concat(
                        inUse.access().recipients().stream().flatMap(recipient -> recipient.tokens().stream()),
                        inUse.access().metricsTokens().stream())
                .filter(token -> !token.isValidAt(Instant.now()))
                .map(token -> token.plain().map(Secret::value).orElse("hashed-secret"))
                .toList();
    }

    private Recipient recipient(int index) {
        return inUse.access().recipients().get(index);
    }

    private TableConfig table(String name) {
        return inUse.table("sales.default." + name).orElseThrow();
    }

    static Stream<Arguments> revocations() {
        return Stream.of(
                Arguments.of("authorization:\n  bearerToken: all-secret\n", "", "all-secret"),
                Arguments.of("all-secret", "all-secret2", "all-secret"),
                Arguments.of("all-secret", "another # was all-secret", "all-secret"),
                Arguments.of("  bearerToken: \"metrics", "#  bearerToken: \"metrics", "metrics#a secret"),
                Arguments.of("      - name: old\n        bearerToken: old-secret\n", "", "old-secret"),
                Arguments.of("old-secret", "old-secret\n        expirationTime: 2020-01-01", "old-secret"),
                Arguments.of("      - bearerToken: 'it''s new'\n", "", "it's new"),
                Arguments.of("      - bearerToken: ${PATH}\n", "", System.getenv("PATH")),
                Arguments.of("    bearerTokenSha256: " + HASH + "\n", "", "hashed-secret"),
                Arguments.of(
                        "authorization:\n  bearerToken: all-secret\nmetrics:\n",
                        "metrics:\n  tokens: [{bearerToken: all-secret}]\n",
                        "all-secret"));
    }

    @ParameterizedTest
    @MethodSource("revocations")
    void aTokenThatIsTakenOutEndsAndNoOther(String before, String after, String token) throws IOException {
        withEachMistake(before, after, () -> {
            assertThat(endedTokens()).containsExactly(token);
            assertThat(inUse.shares()).isEqualTo(loaded.shares());
        });
    }

    @Test
    void aTokenThatOnlyChangesItsFormOrItsHoldersNameGoesOn() throws IOException {
        Runnable unchanged = () -> assertThat(inUse).isEqualTo(loaded);

        withEachMistake(
                "bearerToken: all-secret",
                "bearerTokenSha256: " + BearerToken.hash("all-secret").value(),
                unchanged);
        withEachMistake("bearerTokenSha256: " + HASH, "bearerToken: hashed-secret", unchanged);
        withEachMistake("name: beta", "name: gamma", unchanged);
    }

    @Test
    void noCommentStartsInsideQuotes() throws IOException {
        String quoted = FILE.replace("all-secret", "'all #secret'");
        save(quoted);
        save(quoted.replace("authorization:", "autorization:"));

        assertThat(rejection).isPresent();
        assertThat(endedTokens()).isEmpty();
    }

    @Test
    void aLoginEndsThoughItsSubjectIsAlsoAName() throws IOException {
        Runnable ended = () -> assertThat(recipient(2).oidc()).isEmpty();

        withEachMistake(FILE.substring(FILE.indexOf("    oidc:"), FILE.indexOf("shares:\n  - name")), "", ended);
        withEachMistake(FILE.substring(FILE.indexOf("  - name: beta"), FILE.indexOf("shares:\n  - name")), "", ended);
        withEachMistake("subject: beta", "subject: other", ended);
    }

    @Test
    void aWithdrawnGrantHoldsAlsoBesideAMistakeInItsOwnList() throws IOException {
        withEachMistake(
                "      - sales\n", "", () -> assertThat(recipient(1).shares()).containsExactly("acme"));

        save(FILE.replace("shares:\n      - sales\n      - acme", "shares: [acme]")
                .replace("shares: [sales]", "shares: [sales"));
        assertThat(recipient(1).shares()).containsExactly("acme");
        assertThat(recipient(2)).isEqualTo(loaded.access().recipients().get(2));
    }

    @Test
    void aTightenedPolicyIsAddedAndClosesFilesAndLines() throws IOException {
        withEachMistake(
                "            publish:\n", "            policy: {exclude: [ssn]}\n            publish:\n", () -> {
                    assertThat(table("staff").policy().exclude()).containsExactly("ssn");
                    assertThat(table("staff").accessModes()).containsExactly(AccessMode.ROWS);
                    assertThat(table("staff").publish().orElseThrow().lines()).isFalse();
                    assertThat(inUse.discoveries().get(0).guards())
                            .anyMatch(guard -> guard.location().equals("/lake/staff"));
                });
        withEachMistake(
                "exclude: [card]\n              where: id > 0", "exclude: [pin]\n              where: id > 5", () -> {
                    assertThat(table("orders").policy().exclude()).containsExactly("card", "pin");
                    assertThat(table("orders").policy().conditions()).containsExactly("id > 0", "id > 5");
                });
    }

    @Test
    void theLimitsOfDiscoveredTablesHold() throws IOException {
        withEachMistake("            historyShared: false\n", "            policy: {excludeIfPresent: [ssn]}\n", () -> {
            assertThat(found("people").policy().excludeIfPresent()).containsExactly("ssn");
            assertThat(found("events").policy().excludeIfPresent()).containsExactly("ssn");
            assertThat(found("events").historyShared()).isTrue();
        });
        withEachMistake(
                "          - name: events\n",
                "          - {name: people, policy: {where: id > 1}}\n          - name: events\n",
                () -> {
                    assertThat(found("people").policy().where()).contains("id > 1");
                    assertThat(found("other").policy()).isEqualTo(PolicyConfig.NONE);
                });
        withEachMistake(
                "          location: /lake\n", "          location: /lake\n          exclude: [people]\n", () -> {
                    assertThat(inUse.discoveries().get(0).wants("people")).isFalse();
                    assertThat(inUse.discoveries().get(0).wants("other")).isTrue();
                });
    }

    private TableConfig found(String name) {
        DiscoveryConfig finder = inUse.discoveries().get(0);
        return finder.overrides().stream()
                .filter(override -> override.name().equals(name))
                .findFirst()
                .orElse(finder.defaults())
                .fill(new TableTemplate.Found(name, "/lake/" + name, "/lake/" + name, List.of()));
    }

    @Test
    void aTableThatIsTakenOutOrLimitedIsSo() throws IOException {
        withEachMistake(
                FILE.substring(FILE.indexOf("          - name: staff"), FILE.indexOf("          - name: orders")),
                "",
                () -> {
                    assertThat(table("staff").served()).isFalse();
                    assertThat(table("staff").accessModes()).isEmpty();
                    assertThat(table("staff").publish()).isEmpty();
                    assertThat(table("orders").served()).isTrue();
                });
        withEachMistake(
                "orders\n            historyShared: true",
                "orders\n            historyShared: false\n            startVersion: 4",
                () -> {
                    assertThat(table("orders").historyShared()).isFalse();
                    assertThat(table("orders").startVersion()).isEqualTo(4);
                });
    }

    @Test
    void nothingIsWidenedNotEvenBackToWhatWasInUse() throws IOException {
        Runnable unchanged = () -> assertThat(inUse).isEqualTo(loaded);
        withEachMistake("shares: [sales]", "shares: ['*']", unchanged);
        withEachMistake("      - name: old\n", "      - bearerToken: added\n      - name: old\n", unchanged);
        withEachMistake("              exclude: [card]\n", "", unchanged);
        withEachMistake("historyShared: false", "historyShared: true", unchanged);

        save(FILE.replace("      - sales\n", "").replace("id > 0", "id > 5").replace("all-secret", "other")
                + "prot: 1");
        Config narrowed = inUse;
        save(FILE.replace("id > 0", "id > 5") + "prot: 2");

        assertThat(inUse).isEqualTo(narrowed).isNotEqualTo(loaded);
    }

    @Test
    void aTypoAloneTakesNothingAway() throws IOException {
        List<UnaryOperator<String>> typos = List.of(
                line -> line.replaceFirst("\\w:", "x_:"),
                line -> line.replaceFirst(":", ""),
                line -> line.replaceFirst(": ", ":"),
                line -> line.replaceFirst(": ", ":\u00a0"),
                line -> line.replaceFirst(": ", ": \""),
                line -> line.replaceFirst(": ", ": ["),
                line -> line.replaceFirst("- ", ""),
                line -> line.replaceFirst("- ", "-"),
                line -> line.replaceFirst("[]}'\"]$", ""),
                line -> line.replaceFirst("^ ", ""),
                line -> line.replaceFirst("^  ", ""),
                line -> line.replaceFirst("^ {4}", ""),
                line -> line.replaceFirst("^ +", "\t"),
                line -> line.replace("[sales]", "[slaes]").replace("name: sales", "name: slaes"),
                String::strip,
                line -> " " + line,
                line -> "  " + line,
                line -> line + "\n" + line,
                line -> line + "\u0007");
        List<String> lines = FILE.lines().toList();
        int rejected = 0;
        List<String> harmful = new ArrayList<>();

        for (int at = 0; at < lines.size(); at++) {
            for (UnaryOperator<String> typo : typos) {
                List<String> edited = new ArrayList<>(lines);
                edited.set(at, typo.apply(lines.get(at)));
                save(String.join("\n", edited));
                if (rejection.isPresent()) {
                    rejected++;
                    if (!inUse.equals(loaded)) {
                        harmful.add(at + 1 + ": " + edited.get(at));
                    }
                }
                save(FILE);
            }
        }

        assertThat(harmful).isEmpty();
        assertThat(rejected).isGreaterThan(500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-16"})
    void aWrongEncodingEndsOnlyWhatWasTakenOut(String encoding) throws IOException {
        Files.write(file, ("# caf\u00e9\n" + FILE.replace("all-secret", "other")).getBytes(Charset.forName(encoding)));
        poll(2);

        assertThat(rejection.orElseThrow()).contains("not UTF-8");
        assertThat(endedTokens()).containsExactly("all-secret");
        assertThat(inUse.shares()).isEqualTo(loaded.shares());
    }

    @Test
    void anAbsentFileChangesNothingAndAnEmptyOneOnlyIfItLasts() throws IOException {
        Files.delete(file);
        poll(100);
        assertThat(inUse).isEqualTo(loaded);

        save("");
        poll(10);
        assertThat(rejection.orElseThrow()).contains("empty");
        assertThat(inUse).isEqualTo(loaded);

        poll(10);
        assertThat(endedTokens()).hasSize(6);
        assertThat(inUse.access().open()).isFalse();
        assertThat(inUse.tables()).noneMatch(TableConfig::served);
    }
}
