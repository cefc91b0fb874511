package io.deltafeed.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A release, built from the project's history on first use. That needs git and a clone with that commit. */
public final class ReleasedJar {
    private ReleasedJar() {}

    /** The jar, which is kept in the {@code target} folder of the module that asks. */
    public static Path of(String commit) throws IOException, InterruptedException {
        return checkout(commit, Path.of(".."), Path.of("target")).resolve("cli/target/deltafeed.jar");
    }

    /** The release's own launcher, in a built checkout that is kept in {@code cache}. */
    public static Path launcher(String commit, Path repository, Path cache) throws IOException, InterruptedException {
        return checkout(commit, repository, cache).resolve("deltafeed");
    }

    private static Path checkout(String commit, Path repository, Path cache) throws IOException, InterruptedException {
        Path folder = Files.createDirectories(cache.resolve("release-" + commit).toAbsolutePath());
        Path built = folder.resolve("built");
        if (!Files.exists(built)) {
            Path source = Files.createTempDirectory(folder, "source");
            Path archive = folder.resolve("source.tar.gz");
            run(repository, folder, "git", "archive", "--output", archive.toString(), commit);
            Archives.unpack(Files.newInputStream(archive), source);
            run(source, folder, "sh", "deltafeed", "--version");
            Files.move(source, built);
        }
        return built;
    }

    private static void run(Path folder, Path logFolder, String... command) throws IOException, InterruptedException {
        Path log = logFolder.resolve("build.log");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " failed: " + Files.readString(log));
        }
    }
}
