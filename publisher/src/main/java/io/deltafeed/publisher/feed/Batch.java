package io.deltafeed.publisher.feed;

import io.deltafeed.publisher.checkpoint.Checkpoint;
import java.util.List;

/**
 * What one transaction writes: a table's next lines, and the checkpoint after them.
 *
 * @param table the key of every record
 */
public record Batch(String table, List<LineRecord> lines, Checkpoint checkpoint) {}
