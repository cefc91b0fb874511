package io.deltafeed.actions;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The feature lists are null below reader version 3 and writer version 7. */
public record Protocol(
        int minReaderVersion,
        int minWriterVersion,
        @Nullable List<String> readerFeatures,
        @Nullable List<String> writerFeatures)
        implements Action {}
