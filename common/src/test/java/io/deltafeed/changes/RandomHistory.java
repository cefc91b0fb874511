package io.deltafeed.changes;

import io.deltafeed.testkit.TestLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A random log, written together with the answers that it must give. */
final class RandomHistory {
    final TestLog log;
    /** As {@code version path}. */
    final List<String> changeFeed = new ArrayList<>();

    final List<String> dataChanges = new ArrayList<>();
    final Map<Long, Set<String>> liveAt = new HashMap<>(Map.of(0L, Set.of()));

    private final Random random;
    private final List<String> live = new ArrayList<>();
    private final List<String> removed = new ArrayList<>();
    private int files;

    RandomHistory(Path root, Random random) {
        this.log = TestLog.create(root);
        this.random = random;
        for (int commits = 1 + random.nextInt(25); commits > 0; commits--) {
            commit();
        }
    }

    private void commit() {
        long version = log.latestVersion() + 1;
        boolean compaction = random.nextInt(6) == 0;
        boolean idleMerge = random.nextInt(6) == 0;
        Map<String, Integer> metrics = Map.of(
                "numTargetRowsInserted", 0, "numTargetRowsUpdated", idleMerge ? 0 : 1, "numTargetRowsDeleted", 0);
        List<String> actions = new ArrayList<>(
                List.of(TestLog.action("commitInfo", Map.of("operation", "MERGE", "operationMetrics", metrics))));
        List<String> changed = new ArrayList<>();
        List<String> cdc = new ArrayList<>();
        List<String> removable = new ArrayList<>(live);
        List<String> restorable = new ArrayList<>(removed);
        for (int count = random.nextInt(30) == 0 ? 600 : random.nextInt(7); count > 0; count--) {
            int kind = random.nextInt(12);
            if (kind == 0) {
                actions.add(TestLog.cdc("cdc-" + ++files));
                cdc.add(version + " cdc-" + files);
                continue;
            }
            boolean remove = kind < 5 && !removable.isEmpty();
            String path = remove
                    ? draw(removable)
                    : kind == 5 && !restorable.isEmpty() ? draw(restorable) : "file-" + ++files;
            (remove ? live : removed).remove(path);
            (remove ? removed : live).add(path);
            String action = remove ? TestLog.remove(path) : TestLog.add(path);
            actions.add(compaction ? action.replace("\"dataChange\":true", "\"dataChange\":false") : action);
            if (!compaction) {
                changed.add(version + " " + path);
            }
        }
        if (random.nextInt(4) == 0) {
            actions.add(TestLog.metadata("id-" + version, TestLog.FEED_ON));
            actions.add(TestLog.protocol());
        }
        log.commit(actions.stream());
        dataChanges.addAll(changed);
        changeFeed.addAll(!cdc.isEmpty() || idleMerge ? cdc : changed);
        liveAt.put(version, new HashSet<>(live));
    }

    private String draw(List<String> paths) {
        return paths.remove(random.nextInt(paths.size()));
    }
}
