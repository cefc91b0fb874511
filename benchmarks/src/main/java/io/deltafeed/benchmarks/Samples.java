package io.deltafeed.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one quantity. Thread-safe. */
final class Samples {
    private final String label;
    private final String unit;
    private final List<Double> values = new ArrayList<>();

    Samples(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    synchronized Samples add(double value) {
        values.add(value);
        return this;
    }

    synchronized int count() {
        return values.size();
    }

    /** Between the two nearest values. */
    synchronized double quantile(double fraction) {
        values.sort(null);
        double rank = fraction * (values.size() - 1);
        double below = values.get((int) rank);
        return below + (values.get((int) Math.ceil(rank)) - below) * (rank - Math.floor(rank));
    }

    double median() {
        return quantile(0.5);
    }

    /** The median, and the least and the greatest. */
    void print() {
        String spread =
                count() == 1 ? "" : "%s to %s in %,d".formatted(spell(quantile(0)), spell(quantile(1)), count());
        System.out.printf("  %-66s %9s %-10s %s%n", label, spell(median()), unit, spread);
    }

    static void print(String label, double value, String unit) {
        new Samples(label, unit).add(value).print();
    }

    /** To three digits, or all before the point. */
    static String spell(double value) {
        return String.format(Locale.ROOT, value >= 99.95 ? "%,.0f" : "%.3g", value);
    }
}
