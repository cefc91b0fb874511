package io.deltafeed.config;

import java.nio.file.Path;
import java.util.Optional;

/** Where the query service's certificate comes from. */
public sealed interface TlsConfig {
    /** Made anew at each start, for trials. */
    record SelfSigned() implements TlsConfig {}

    record PemFiles(Path certificate, Path key, Optional<Path> keyPassword) implements TlsConfig {}
}
