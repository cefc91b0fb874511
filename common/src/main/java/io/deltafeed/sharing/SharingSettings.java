package io.deltafeed.sharing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How other people's shares are read.
 *
 * @param pollInterval the least time between two questions for a table's latest version
 * @param privateHosts the names, addresses and ranges inside the operator's network at which a share's files may lie
 * @param caFile PEM certificates to trust beside the JDK's
 */
public record SharingSettings(Duration pollInterval, List<String> privateHosts, Optional<Path> caFile) {
    /** The protocol asks this of a client that streams. */
    public static final Duration LEAST_POLL_INTERVAL = Duration.ofSeconds(10);

    public static final SharingSettings DEFAULTS =
            new SharingSettings(LEAST_POLL_INTERVAL, List.of(), Optional.empty());

    /** The key of these settings in the configuration. */
    public static final String SECTION = "remoteShares";

    public SharingSettings {
        privateHosts = List.copyOf(privateHosts);
    }
}
