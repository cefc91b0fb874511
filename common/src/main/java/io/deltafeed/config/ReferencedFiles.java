package io.deltafeed.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The files that a configuration names with <code>${file:PATH}</code>. Each is read once, so a table that is discovered later
 * gets the values that the rest of its configuration has. Thread-safe.
 */
final class ReferencedFiles {
    /** The most that Kubernetes allows a secret. */
    private static final int MAX_BYTES = 1 << 20;

    /** Its group is the path. With a hyphen first, it is the variable {@code file} with a default. */
    static final Pattern REFERENCE = Pattern.compile("(?<!\\$)\\$\\{file:(?!-)([^{}\\n]+)}");

    sealed interface Content {}

    record Text(Secret secret) implements Content {}

    /** @param cause goes on from "which", and quotes nothing of the file */
    record Unusable(String cause) implements Content {}

    private final Path configFile;
    private final Map<String, Content> contents = new ConcurrentHashMap<>();

    ReferencedFiles(Path configFile) {
        this.configFile = configFile;
    }

    /** The paths that stand in a text, which need not be valid YAML. */
    static List<String> pathsIn(String text) {
        return REFERENCE
                .matcher(FileWords.withoutComments(text))
                .results()
                .map(reference -> reference.group(1))
                .toList();
    }

    /** @param path as the configuration spells it */
    Content get(String path) {
        return contents.computeIfAbsent(path, this::read);
    }

    /** What has been read so far, by path. */
    Map<String, Content> contents() {
        return Map.copyOf(contents);
    }

    private Content read(String path) {
        try {
            Path file = Source.resolve(configFile, path.strip());
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            if (!attributes.isRegularFile()) {
                // Reading a pipe or a device could wait for ever.
                return new Unusable(attributes.isDirectory() ? "is a folder" : "is not a regular file");
            }
            try (InputStream in = Files.newInputStream(file)) {
                return decode(in.readNBytes(MAX_BYTES + 1));
            }
        } catch (NoSuchFileException e) {
            return new Unusable("does not exist" + (path.equals(e.getFile()) ? "" : " as " + e.getFile()));
        } catch (AccessDeniedException e) {
            return new Unusable("this user may not read");
        } catch (CharacterCodingException e) {
            return new Unusable("is not UTF-8 text. Save it as UTF-8");
        } catch (IOException | InvalidPathException e) {
            return new Unusable("cannot be read: " + e.getMessage());
        }
    }

    private static Content decode(byte[] bytes) throws CharacterCodingException {
        if (bytes.length > MAX_BYTES) {
            return new Unusable("has more than " + MAX_BYTES + " bytes");
        }
        String text = UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(bytes))
                .toString()
                .replaceFirst("^\\uFEFF", "")
                .replaceAll("\\r\\n?", "\n")
                .strip();
        if (text.indexOf(0) >= 0) {
            // UTF-16 without a byte-order mark decodes, with a zero beside each character.
            throw new CharacterCodingException();
        }
        return text.isEmpty() ? new Unusable("is empty") : new Text(new Secret(text));
    }
}
