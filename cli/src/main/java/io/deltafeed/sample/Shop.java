package io.deltafeed.sample;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/**
 * The sample table's history: orders are placed, paid, shipped and then deleted. It is the same on every run, so a
 * writer continues a table by replaying it, and never has to read a data file.
 */
final class Shop {
    record DataFile(String path, List<Order> orders) {}

    /** @param type a {@code _change_type} */
    record RowChange(String type, Order order) {}

    /** @param rowChanges empty where the added files say it all, and for a compaction */
    record Step(Operation operation, List<DataFile> removed, List<DataFile> added, List<RowChange> rowChanges) {}

    enum Operation {
        WRITE,
        UPDATE,
        DELETE,
        OPTIMIZE
    }

    private static final List<String> CUSTOMERS =
            List.of("Ada", "Bo", "Chidi", "Dana", "Emil", "Farah", "Goro", "Ines");
    private static final List<String> ITEMS = List.of("kettle", "lamp", "rug", "stool", "teapot", "vase");
    private static final String FIRST_STATUS = "new";
    private static final Map<String, String> NEXT_STATUS = Map.of(FIRST_STATUS, "paid", "paid", "shipped");
    private static final int MAX_ORDERS = 200;
    private static final int MAX_FILES = 8;

    // Java specifies this generator's algorithm, so every JDK gives the same history.
    private final Random random = new Random(1);
    private final List<DataFile> files = new ArrayList<>();
    private long version = -1;
    private long lastId;

    /** Of the last step; -1 before the first. */
    long version() {
        return version;
    }

    List<DataFile> files() {
        return List.copyOf(files);
    }

    List<Order> orders() {
        return files.stream().flatMap(file -> file.orders().stream()).toList();
    }

    Step next() {
        version++;
        Step step = choose();
        files.removeAll(step.removed());
        files.addAll(step.added());
        return step;
    }

    Order newOrder() {
        return new Order(++lastId, pick(CUSTOMERS), pick(ITEMS), 500 + random.nextInt(9500), FIRST_STATUS);
    }

    private Step choose() {
        if (version == 0) {
            // Empty, so that a writer killed before its first commit leaves an empty folder.
            return new Step(Operation.WRITE, List.of(), List.of(), List.of());
        }
        if (files.size() > MAX_FILES) {
            return new Step(Operation.OPTIMIZE, files(), newFile(orders()), List.of());
        }
        Predicate<Order> open = order -> NEXT_STATUS.containsKey(order.status());
        return switch ((int) (version % 4)) {
            case 2, 3 -> rewrite(Operation.UPDATE, open);
            case 0 -> rewrite(Operation.DELETE, open.negate());
            default -> insert();
        };
    }

    private Step insert() {
        List<Order> placed = new ArrayList<>();
        for (int left = orders().size() < MAX_ORDERS ? 2 + random.nextInt(3) : 1; left > 0; left--) {
            placed.add(newOrder());
        }
        return new Step(Operation.WRITE, List.of(), newFile(placed), List.of());
    }

    /** Updates or deletes a few of the matching orders of one file, which it copies as real writers do. */
    private Step rewrite(Operation operation, Predicate<Order> matches) {
        List<DataFile> candidates = files.stream()
                .filter(file -> file.orders().stream().anyMatch(matches))
                .toList();
        if (candidates.isEmpty()) {
            return insert();
        }
        DataFile file = pick(candidates);
        int left = 2 + random.nextInt(3);
        List<Order> kept = new ArrayList<>();
        List<RowChange> changes = new ArrayList<>();
        for (Order order : file.orders()) {
            if (!matches.test(order) || left-- <= 0) {
                kept.add(order);
            } else if (operation == Operation.DELETE) {
                changes.add(new RowChange("delete", order));
            } else {
                Order updated = order.with(NEXT_STATUS.getOrDefault(order.status(), order.status()));
                kept.add(updated);
                changes.add(new RowChange("update_preimage", order));
                changes.add(new RowChange("update_postimage", updated));
            }
        }
        return new Step(operation, List.of(file), newFile(kept), changes);
    }

    private List<DataFile> newFile(List<Order> orders) {
        String path = String.format(Locale.ROOT, "part-%08d.parquet", version);
        return orders.isEmpty() ? List.of() : List.of(new DataFile(path, List.copyOf(orders)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
