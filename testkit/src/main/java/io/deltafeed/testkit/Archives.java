package io.deltafeed.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Tables as {@code .tar.gz} files. Unlike git, these keep the file times, which are a table's commit times. */
public final class Archives {
    private Archives() {}

    public static void unpack(InputStream bytes, Path folder) {
        try (var archive = new TarArchiveInputStream(new GZIPInputStream(bytes), UTF_8.name())) {
            for (TarArchiveEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                if (entry.isFile()) {
                    Path file = resolve(folder, entry.getName());
                    Files.createDirectories(Objects.requireNonNull(file.getParent()));
                    Files.copy(archive, file);
                    Files.setLastModifiedTime(file, entry.getLastModifiedTime());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Unpacks a table of the class path, such as {@code corpus/orders}, to the folder of its name in that folder. */
    static Path unpackResource(String table, Path folder) {
        unpack(resource(table + ".tar.gz"), folder);
        return folder.resolve(table.substring(table.indexOf('/') + 1));
    }

    /** The JSON file beside such a table. */
    static JsonNode answersOf(String table) {
        return JsonMapper.shared().readTree(resource(table + ".json"));
    }

    private static InputStream resource(String file) {
        return Objects.requireNonNull(Archives.class.getResourceAsStream("/" + file), file);
    }

    public static void pack(Path folder, Path target) throws IOException {
        try (var archive = new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(target)));
                Stream<Path> files = Files.walk(folder)) {
            archive.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                TarArchiveEntry entry =
                        new TarArchiveEntry(folder.relativize(file).toString());
                entry.setSize(Files.size(file));
                entry.setLastModifiedTime(Files.getLastModifiedTime(file));
                archive.putArchiveEntry(entry);
                Files.copy(file, archive);
                archive.closeArchiveEntry();
            }
        }
    }

    /** As {@link Path#resolve}, which refuses a name beyond ASCII in a process that has no locale. */
    public static Path resolve(Path folder, String name) {
        String escaped = URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/");
        return Path.of(URI.create(folder.toUri() + "/" + escaped)).normalize();
    }
}
