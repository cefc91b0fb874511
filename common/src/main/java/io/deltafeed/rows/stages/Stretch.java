package io.deltafeed.rows.stages;

/**
 * The part of its version that a batch covers: in bytes of the version's files, or, once they are paired, as shares of
 * its changes.
 */
public record Stretch(double from, double to) {
    public static final Stretch NONE = new Stretch(0, 0);

    /** The place that lies that share of the way along. */
    public double at(double share) {
        return from + share * (to - from);
    }

    /** What is left of a batch of that many changes when the last is cut off. */
    public Stretch beforeLastOf(int changes) {
        return new Stretch(from, at(1 - 1.0 / changes));
    }

    public Stretch end() {
        return new Stretch(to, to);
    }
}
