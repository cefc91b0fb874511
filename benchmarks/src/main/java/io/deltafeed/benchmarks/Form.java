package io.deltafeed.benchmarks;

/** The settings whose costs are compared. Each gives one event for every row, since the condition keeps them all. */
enum Form {
    JSON("json", "json", ""),
    AVRO("avro", "avro", ""),
    FILTERED(
            "json, filtered and one column excluded",
            "json",
            "exclude: [price], where: \"quantity >= 1 AND status <> 'lost'\""),
    HASHED(
            "the same, and one column hashed",
            "json",
            FILTERED.policy + ", mask: {email: hash}, hashKey: for-benchmarks-only");

    private final String label;
    private final String format;
    private final String policy;

    Form(String label, String format, String policy) {
        this.label = label;
        this.format = format;
        this.policy = policy;
    }

    String label() {
        return label;
    }

    /** The YAML inside the braces of the table. */
    String settings(String topic) {
        return (policy.isEmpty() ? "" : "policy: {" + policy + "}, ")
                + "publish: {lines: false, rows: {topic: %s, keys: [id], format: %s}}".formatted(topic, format);
    }
}
