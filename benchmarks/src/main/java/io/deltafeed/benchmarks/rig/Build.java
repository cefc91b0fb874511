package io.deltafeed.benchmarks.rig;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One build of deltafeed: the checkout's, or the release that it is compared with. */
public record Build(String name, Path launcher) {
    public static final String FIRST_RELEASE = "2d26edb";
    public static final String LATEST_RELEASE = "710e6b3";
    public static final Build CURRENT =
            new Build("deltafeed", Path.of("deltafeed").toAbsolutePath());

    List<String> command(String... args) {
        return Stream.concat(Stream.of("sh", launcher.toString()), Stream.of(args))
                .toList();
    }
}
