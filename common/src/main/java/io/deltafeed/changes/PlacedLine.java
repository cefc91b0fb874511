package io.deltafeed.changes;

import io.deltafeed.lines.Line;

public record PlacedLine(Line line, LinePosition position) {}
