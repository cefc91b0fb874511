package io.deltafeed.benchmarks;

/** What a figure must reach, and what it should. */
record Target(double must, double aim, boolean lowerIsBetter) {
    static Target atMost(double must, double aim) {
        return new Target(must, aim, true);
    }

    static Target atLeast(double must, double aim) {
        return new Target(must, aim, false);
    }

    /** Judges the ratio of two medians. */
    void print(String label, Samples ours, Samples theirs) {
        print(label, ours.median() / theirs.median());
    }

    void print(String label, double figure) {
        System.out.printf("= %-66s %9s %s%n", label, Samples.spell(figure), verdict(figure));
    }

    String verdict(double figure) {
        String bound = lowerIsBetter ? "<=" : ">=";
        String required = "must %s %s: %s".formatted(bound, must, reaches(figure, must) ? "held" : "MISSED");
        return aim == must
                ? required
                : "%s; aim %s %s: %s".formatted(required, bound, aim, reaches(figure, aim) ? "held" : "missed");
    }

    private boolean reaches(double figure, double goal) {
        return lowerIsBetter ? figure <= goal : figure >= goal;
    }
}
