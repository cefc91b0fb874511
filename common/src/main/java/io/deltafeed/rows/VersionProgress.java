package io.deltafeed.rows;

import java.util.OptionalDouble;

/**
 * How far the events of one version, or of one snapshot, have got. Both shares are estimates from 0 to 1.
 *
 * @param sent the share of its events that the sink has delivered
 * @param sorted present while the sink waits for a sort: the share of that sort which is done
 */
public record VersionProgress(long version, boolean isSnapshot, double sent, OptionalDouble sorted) {}
