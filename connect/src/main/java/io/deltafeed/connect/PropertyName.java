package io.deltafeed.connect;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * What a name in the connector's configuration means.
 *
 * @param owner the NAME of {@code tables.NAME.keys} or of {@code storage.NAME.region}, or else empty
 * @param key the setting's own name, or the column of a mask
 */
record PropertyName(Property property, String owner, String key) {
    /** The worker's own properties, and those that hosted workers add. */
    private static final Pattern OF_WORKER = Pattern.compile(
            "name|transforms|predicates|(key|value|header)\\.converter|exactly\\.once\\.support|offsets\\.storage\\.topic"
                    + "|task\\.class|tasks\\.max(\\.enforce)?|connector\\.(class|plugin\\.version)"
                    + "|((key|value|header)\\.converter|(producer|consumer|admin)\\.override|topic\\.creation"
                    + "|transforms|predicates|errors|transaction|config|confluent|kafka)\\..+");

    private static final Pattern OF_TABLE = Pattern.compile("(?s)tables\\.([^.]+)\\.(.+)");
    private static final Pattern OF_STORE = Pattern.compile("(?s)storage\\.([^.]+)\\.(.+)");

    static boolean isOfWorker(String name) {
        return OF_WORKER.matcher(name).matches();
    }

    /** Empty for a name that the connector does not have. */
    static Optional<PropertyName> parse(String name) {
        Matcher ofTable = OF_TABLE.matcher(name);
        Matcher ofStore = OF_STORE.matcher(name);
        if (ofTable.matches()) {
            return find(ofTable.group(1), ofTable.group(2))
                    .filter(found -> found.property.place().isOfTable());
        }
        return ofStore.matches() ? find(ofStore.group(1), "storage." + ofStore.group(2)) : find("", name);
    }

    /** Goes on from a name that neither the connector nor the worker has. */
    static String complaintAbout(String name) {
        Matcher ofTable = OF_TABLE.matcher(name);
        String prefix = ofTable.matches() ? "tables." + ofTable.group(1) + "." : "";
        String typed = lowerCase(name.substring(prefix.length()));
        String nearest = Property.ALL.stream()
                .filter(known -> prefix.isEmpty() || known.place().isOfTable())
                .map(known -> known.name().equals(Property.MASK) ? Property.MASK + "COLUMN" : known.name())
                .min(Comparator.comparing((String known) -> !("." + lowerCase(known) + ".").contains("." + typed + "."))
                        .thenComparing(known ->
                                LevenshteinDistance.getDefaultInstance().apply(typed, lowerCase(known))))
                .orElseThrow();
        return "is not a known property. The nearest is '" + prefix + nearest + "'";
    }

    boolean isOverride() {
        return !owner.isEmpty() && property.place().isOfTable();
    }

    private static Optional<PropertyName> find(String owner, String name) {
        boolean isMask = name.startsWith(Property.MASK);
        String key = name.substring(isMask ? Property.MASK.length() : name.lastIndexOf('.') + 1);
        return Property.ALL.stream()
                .filter(known -> known.name().equals(isMask ? Property.MASK : name) && !key.isEmpty())
                .findFirst()
                .map(known -> new PropertyName(known, owner, key));
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
