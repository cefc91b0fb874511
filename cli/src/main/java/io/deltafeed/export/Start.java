package io.deltafeed.export;

import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.StreamPosition;

/** Where an export begins, and how it reads the table from there. */
record Start(RowOptions options, StreamPosition position) {}
