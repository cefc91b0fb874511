package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** What each release did, as a module's tests keep it: one folder for each release, named after its commit. */
public final class Releases {
    private static final Path FOLDER = Path.of("src/test/resources/releases");

    /** The fields of {@code source}, their schemas, and the names of nested schemas, which the first release lacked. */
    private static final Pattern GAINED = Pattern.compile(String.join(
            "|",
            ",\"db\":\"\\w+\",\"schema\":\"\\w+\",\"collection\":\"[^\"]+\"(,\"snapshot\":\"(true|last)\")?(?=}})",
            "(?<=\"change_type\"})(,\\{\"type\":\"string\",\"optional\":true,\"field\":\"(db|schema|collection|snapshot)\"}){4}",
            ",\"name\":\"\\w+\\.\\w+\\.[^.]+\\.Value\\.[^\"]+\""));

    private Releases() {}

    /** Records as text, without the fields that values have gained since the release that wrote the others. */
    public static List<String> withoutGainedFields(List<String> records, List<String> released) {
        return released.stream().anyMatch(record -> record.contains("\"collection\""))
                ? records
                : records.stream()
                        .map(record -> GAINED.matcher(record).replaceAll(""))
                        .toList();
    }

    public static List<Path> recorded() throws IOException {
        try (Stream<Path> folders = Files.list(FOLDER)) {
            return folders.sorted().toList();
        }
    }

    /** The folder of the release that {@code -Drelease} names, which must be the code that is running. */
    public static Path beingRecorded() throws IOException {
        String commit = Objects.requireNonNull(System.getProperty("release"), "Give -Drelease=COMMIT");
        return Files.createDirectories(FOLDER.resolve(commit));
    }

    public static List<String> readLines(Path gzipFile) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(gzipFile))) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        }
    }

    public static void writeLines(Path gzipFile, List<String> lines) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(gzipFile))) {
            for (String line : lines) {
                out.write((line + "\n").getBytes(UTF_8));
            }
        }
    }
}
