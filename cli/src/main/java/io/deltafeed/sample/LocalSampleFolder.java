package io.deltafeed.sample;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

public record LocalSampleFolder(Path root) implements SampleFolder {
    private static final String DRAFT = ".sample-draft";

    @Override
    public boolean isEmpty() throws IOException {
        try (Stream<Path> entries = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
            return entries.allMatch(
                    entry -> Files.isDirectory(entry) || entry.toString().endsWith(DRAFT));
        } catch (NoSuchFileException e) {
            return true;
        }
    }

    @Override
    public Optional<byte[]> read(String path) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(root.resolve(path)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void replace(String path, byte[] content) throws IOException {
        Files.move(draft(path, content), root.resolve(path), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public boolean create(String path, byte[] content) throws IOException {
        Path draft = draft(path, content);
        try {
            // Unlike a rename, a link never replaces.
            Files.createLink(root.resolve(path), draft);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } finally {
            Files.delete(draft);
        }
    }

    private Path draft(String path, byte[] content) throws IOException {
        Path draft = root.resolve(path).resolveSibling("." + UUID.randomUUID() + DRAFT);
        Files.createDirectories(draft.getParent());
        return Files.write(draft, content);
    }

    @Override
    public String toString() {
        return root.toString();
    }
}
