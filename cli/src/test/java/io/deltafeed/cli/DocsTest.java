package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.soak.Deployment;
import io.deltafeed.testkit.Corpus;
import io.deltafeed.testkit.RandomTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** Holds the manual to the product. */
class DocsTest {
    private static final Path ROOT = Path.of("..");
    /** A {@code yaml} block with one of these at its top is another program's. */
    private static final Set<String> FOREIGN_KEYS = Set.of("scrape_configs", "groups", "services", "apiVersion");

    private record Sample(Path page, String text) {}

    static Stream<Sample> configurations() throws IOException {
        return blocks("ya?ml")
                .filter(sample -> !(new Yaml().load(sample.text()) instanceof Map<?, ?> keys)
                        || Collections.disjoint(keys.keySet(), FOREIGN_KEYS));
    }

    @ParameterizedTest
    @MethodSource("configurations")
    void everySampleConfigurationLoads(Sample sample) {
        String yaml = wholeFile(sample.text());
        Map<String, String> environment = new HashMap<>();
        find("\\$\\{(\\w+)}", yaml)
                .forEach(name -> environment.put(name, BearerToken.hash(name).value()));

        assertThatNoException().isThrownBy(() -> Config.parse(yaml, sample.page(), environment));
    }

    static Stream<Sample> commands() throws IOException {
        return blocks("sh|bash|console")
                .flatMap(block -> find(
                                "(?m)(?:^|^\\$ |&& )(?:\\./)?deltafeed ([^#|>&;\n]+)",
                                block.text().replace("\\\n", ""))
                        .map(arguments -> new Sample(block.page(), arguments)));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everySampleCommandParses(Sample sample) {
        assertThatNoException()
                .isThrownBy(
                        () -> Main.commandLine().parseArgs(sample.text().strip().split(" +")));
    }

    static Stream<Sample> links() throws IOException {
        return pages().flatMap(page ->
                find("]\\((?!https?:)([^)\\s]+)\\)", read(page)).map(target -> new Sample(page, target)));
    }

    @ParameterizedTest
    @MethodSource("links")
    void everyLinkLeadsToItsFileAndHeading(Sample link) {
        String[] fileAndHeading = link.text().split("#", -1);
        Path file = fileAndHeading[0].isEmpty() ? link.page() : link.page().resolveSibling(fileAndHeading[0]);

        assertThat(file).exists();
        if (fileAndHeading.length > 1) {
            assertThat(find("(?m)^#+ (.*)", read(file))
                            .map(heading -> heading.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-')))
                    .contains(fileAndHeading[1]);
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = ErrorCode.class,
            mode = EnumSource.Mode.EXCLUDE,
            names = {"ISSUER_UNAVAILABLE", "SPILL_SHARE_USED"})
    void everyCodeThatAPublishedTableCanShowIsExplained(ErrorCode code) {
        assertThat(read(ROOT.resolve("docs/stops.md")))
                .contains(code.fault() == ErrorCode.Fault.TRANSIENT ? "\n| `" + code + "` |" : "\n### " + code + "\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"docs/library.md", "cli/src/test/resources/releases/710e6b3/library.md"})
    void theLibraryExampleCompilesAndRuns(String page, @TempDir Path folder) throws Exception {
        Process java = startExample(
                page, "PrintChanges", folder, Corpus.unpack("rs-orders", folder).toString());
        String output = new String(java.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(java.waitFor()).as(output).isZero();
        assertThat(output).contains("_change_data/", "\"op\":\"c\"", "\"op\":\"u\"", "\"op\":\"d\"");
    }

    @Test
    void theLibrarysSinkFollowsResumesAndNoticesAnotherTable(@TempDir Path folder) throws Exception {
        RandomTable table = new RandomTable(folder.resolve("t"), 1);
        table.append(3);

        assertThat(followUntilStored(table, folder, () -> table.append(2))).hasSize(5);
        table.append(4);
        assertThat(followUntilStored(table, folder, () -> table.append(1))).hasSize(5);

        Files.move(table.root(), folder.resolve("old"));
        new RandomTable(table.root(), 2).append(1);
        Process sink = startSink(table, folder);
        assertThat(sink.getInputStream())
                .asString(StandardCharsets.UTF_8)
                .contains("has been replaced")
                .doesNotContain("\"op\"");
        assertThat(sink.waitFor()).isNotZero();
        assertThat(example("docs/library.md", "FollowTable").lines()).hasSizeLessThan(40);
    }

    /** Lets the sink catch up, commits, kills the sink once it has stored that too, and gives the events that it printed. */
    private static List<String> followUntilStored(RandomTable table, Path folder, Runnable commit) throws Exception {
        Path cursor = folder.resolve("cursor");
        Callable<Boolean> hasStoredAll = () -> Files.exists(cursor)
                && RowCursor.parse(Files.readString(cursor)).position().completeVersion() == table.latestVersion();
        Process sink = startSink(table, folder);
        try {
            Deployment.await().until(hasStoredAll);
            commit.run();
            Deployment.await().until(hasStoredAll);
        } finally {
            sink.toHandle().destroyForcibly();
        }
        return sink.inputReader()
                .lines()
                .filter(line -> line.contains("\"op\""))
                .toList();
    }

    private static Process startSink(RandomTable table, Path folder) throws IOException {
        return startExample(
                "docs/library.md",
                "FollowTable",
                folder,
                table.root().toString(),
                folder.resolve("cursor").toString());
    }

    private static Process startExample(String page, String name, Path folder, String... arguments) throws IOException {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Files.writeString(folder.resolve(name + ".java"), example(page, name))
                        .toString());
        return new ProcessBuilder(Stream.concat(java, Stream.of(arguments)).toList())
                .redirectErrorStream(true)
                .start();
    }

    private static String example(String page, String name) {
        return find("(?ms)^```java\n(.*?)\n```", read(ROOT.resolve(page)))
                .filter(code -> code.contains("class " + name))
                .findFirst()
                .orElseThrow();
    }

    /** A sample may be a table, a part of one, or top-level keys that speak of the shares {@code sales} and {@code lake}. */
    private static String wholeFile(String sample) {
        String text = sample.stripIndent();
        if (text.startsWith("rows:")) {
            return wholeFile("publish:\n" + text.indent(2));
        } else if (text.startsWith("publish:")) {
            return wholeFile("- name: orders\n  location: s3://lake/orders\n" + text.indent(2));
        } else if (text.startsWith("- name:")) {
            return wholeFile("tables:\n" + text);
        } else if (text.startsWith("tables:")) {
            return "signingKey: a-key\nshares:\n- name: sales\n  schemas:\n  - name: default\n" + text.indent(4);
        }
        return text.lines().anyMatch(line -> line.startsWith("shares:"))
                ? text
                : text + "\nshares: [{name: sales}, {name: lake}]";
    }

    private static Stream<Sample> blocks(String languages) throws IOException {
        return pages().flatMap(page -> find("(?ms)^ *```(?:" + languages + ")\n(.*?)\n *```", read(page))
                .map(text -> new Sample(page, text)));
    }

    private static Stream<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).sorted().toList().stream();
        }
    }

    private static Stream<String> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
