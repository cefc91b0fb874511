package io.deltafeed.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;

/** The real launcher beside the packaged jars. Its sources are old and empty, so it never rebuilds what is being tested. */
record PackagedCheckout(Path root) {
    static PackagedCheckout in(Path root) throws IOException {
        PackagedCheckout checkout = new PackagedCheckout(root);
        Files.createDirectories(checkout.built());
        for (String source : List.of("pom.xml", "cli/pom.xml", "cli/src/main")) {
            Files.setLastModifiedTime(Files.createDirectories(root.resolve(source)), FileTime.from(Instant.EPOCH));
        }
        for (String name : List.of("deltafeed.jar", "lib")) {
            Files.createSymbolicLink(
                    checkout.built().resolve(name), Path.of("target", name).toAbsolutePath());
        }
        for (String file : List.of("deltafeed", "cli/compiler.options", "cli/target/deltafeed-thin.jar")) {
            Files.copy(Path.of("..", file), root.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
        }
        return checkout;
    }

    Path launcher() {
        return root.resolve("deltafeed");
    }

    Path built() {
        return root.resolve("cli/target");
    }
}
