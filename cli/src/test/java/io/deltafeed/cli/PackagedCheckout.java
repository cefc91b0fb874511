package io.deltafeed.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The real launcher beside the packaged jars. It has no sources, so it never rebuilds what is being tested. */
record PackagedCheckout(Path root) {
    static PackagedCheckout in(Path root) throws IOException {
        PackagedCheckout checkout = new PackagedCheckout(root);
        Files.createDirectories(checkout.built());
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
