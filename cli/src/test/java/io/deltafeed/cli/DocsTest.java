package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.deltafeed.config.BearerToken;
import io.deltafeed.config.Config;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.testkit.Corpus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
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
    @EnumSource(value = ErrorCode.class, mode = EnumSource.Mode.EXCLUDE, names = "ISSUER_UNAVAILABLE")
    void everyCodeThatAPublishedTableCanShowIsExplained(ErrorCode code) {
        assertThat(read(ROOT.resolve("docs/stops.md")))
                .contains(code.fault() == ErrorCode.Fault.PASSING ? "\n| `" + code + "` |" : "\n### " + code + "\n");
    }

    @Test
    void theLibraryExampleCompilesAndRuns(@TempDir Path folder) throws Exception {
        Sample example = blocks("java")
                .filter(block -> block.page().endsWith("library.md"))
                .findFirst()
                .orElseThrow();
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Files.writeString(folder.resolve("PrintChanges.java"), example.text())
                                .toString(),
                        Corpus.unpack("rs-orders", folder).toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(java.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(java.waitFor()).as(output).isZero();
        assertThat(output).contains("_change_data/", "\"op\":\"c\"", "\"op\":\"u\"", "\"op\":\"d\"");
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
