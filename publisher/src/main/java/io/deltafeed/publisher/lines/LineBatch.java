package io.deltafeed.publisher.lines;

import io.deltafeed.publisher.table.Checkpoint;
import java.util.List;

/**
 * What one transaction writes: a table's next lines, and the checkpoint after them.
 *
 * @param table the key of every record
 */
public record LineBatch(String table, List<LineRecord> lines, Checkpoint checkpoint) {}
