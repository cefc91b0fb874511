package io.deltafeed.soak;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How a topic's records differ from those that it should hold, which are all distinct. */
public record Audit(long records, long lost, long repeated, long outOfOrder, long foreign) {
    public static final Audit NONE = new Audit(0, 0, 0, 0, 0);

    public static <T> Audit of(List<T> expected, List<T> found) {
        Map<T, Integer> places = new HashMap<>();
        expected.forEach(record -> places.put(record, places.size()));
        Set<Integer> seen = new HashSet<>();
        long repeated = 0;
        long outOfOrder = 0;
        long foreign = 0;
        int furthest = -1;
        for (T record : found) {
            Integer place = places.get(record);
            if (place == null) {
                foreign++;
            } else if (!seen.add(place)) {
                repeated++;
            } else {
                outOfOrder += place < furthest ? 1 : 0;
                furthest = Math.max(furthest, place);
            }
        }
        return new Audit(found.size(), expected.size() - seen.size(), repeated, outOfOrder, foreign);
    }

    public Audit plus(Audit other) {
        return new Audit(
                records + other.records,
                lost + other.lost,
                repeated + other.repeated,
                outOfOrder + other.outOfOrder,
                foreign + other.foreign);
    }

    public boolean isExact() {
        return records > 0 && lost + repeated + outOfOrder + foreign == 0;
    }
}
