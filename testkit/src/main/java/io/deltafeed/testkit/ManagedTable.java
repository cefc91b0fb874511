package io.deltafeed.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Plays the writer of a catalog-managed table: it takes a finished log apart, and gives its commits back one by one,
 * first ratified and later published.
 */
public final class ManagedTable {
    /** Of the table that {@link #unpack} gives. */
    public static final int LATEST_VERSION = 5;

    private final Path log;
    private final Path staging;
    private final FakeCatalog.Table registered;
    private long latestVersion;
    private long publishedVersion;

    /** Registers the table with version 0 alone. Its later commits become staged files that nothing has ratified. */
    public ManagedTable(Path root, FakeCatalog catalog, String name) {
        this.log = root.resolve("_delta_log");
        this.staging = log.resolve("_staged_commits");
        try {
            Files.createDirectories(staging);
            for (long version = 1; Files.exists(published(version)); version++) {
                if (stagedFile(version).isEmpty()) {
                    Files.copy(
                            published(version),
                            staging.resolve(prefix(version) + UUID.randomUUID() + ".json"),
                            StandardCopyOption.COPY_ATTRIBUTES);
                }
                Files.delete(published(version));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.registered = catalog.register(name, root, table -> table.commits = new FakeCatalog.Commits(0, List.of()));
    }

    /** A table that Spark 4.1.2 wrote through Unity Catalog 0.6.0, with a change feed and all its commits published. */
    public static Path unpack(Path folder) {
        return Archives.unpackResource("unity-catalog/catalog-managed", folder);
    }

    /** What that catalog answered, such as {@code load-managed}. */
    public static JsonNode recorded(String answer) {
        return Archives.answersOf("unity-catalog/" + answer);
    }

    /** The same table as an ordinary one, whose log needs no catalog. */
    public static Path unpackUnmanaged(Path folder) {
        Path root = unpack(folder);
        Path first = root.resolve("_delta_log/" + prefix(0) + "json");
        try {
            Files.writeString(first, Files.readString(first).replaceAll("\"catalogManaged\",|,\"catalogManaged\"", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return root;
    }

    public FakeCatalog.Table registered() {
        return registered;
    }

    public ManagedTable ratifyUpTo(long version) {
        latestVersion = version;
        tellCatalog();
        return this;
    }

    /** Copies each commit into the log, tells the catalog to let go of it, and removes its staged file. */
    public ManagedTable publishUpTo(long version) {
        try {
            while (publishedVersion < version) {
                Path staged = stagedFile(++publishedVersion).orElseThrow();
                Files.move(
                        Files.copy(staged, log.resolve(".draft")),
                        published(publishedVersion),
                        StandardCopyOption.ATOMIC_MOVE);
                tellCatalog();
                Files.delete(staged);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Writes a staged commit that has lost its version to another. It adds a file called {@code loser.parquet}. */
    public void addLoser(long version) throws IOException {
        for (String uuid : List.of("00000000-lost", "ffffffff-lost")) {
            Files.writeString(staging.resolve(prefix(version) + uuid + ".json"), TestLog.add("loser.parquet") + "\n");
        }
    }

    /** The winner's. */
    public Optional<Path> stagedFile(long version) {
        try (Stream<Path> files = Files.list(staging)) {
            return files.filter(file -> file.toFile().getName().startsWith(prefix(version))
                            && !file.toString().endsWith("-lost.json"))
                    .findFirst();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path published(long version) {
        return log.resolve(prefix(version) + "json");
    }

    private void tellCatalog() {
        registered.commits = new FakeCatalog.Commits(
                latestVersion,
                LongStream.rangeClosed(publishedVersion + 1, latestVersion)
                        .mapToObj(version -> {
                            File file = stagedFile(version).orElseThrow().toFile();
                            return new FakeCatalog.Staged(version, file.getName(), file.length(), file.lastModified());
                        })
                        .toList());
    }

    private static String prefix(long version) {
        return String.format(Locale.ROOT, "%020d.", version);
    }
}
