package io.deltafeed.soak;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.soak.BulkFile.Column;
import io.deltafeed.testkit.DeltafeedProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Eight tables backfill together on the default heap, which cannot hold one page of each of their columns at once.
 * Linux only. Its name keeps it out of the ordinary build.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class WideTablesRun {
    private static final int TABLES = 8;
    private static final int MIN_BYTES_OF_FIRST_PAGES = 80_000_000;

    @TempDir
    Path folder;

    /** parquet-java ends a page at 20,000 rows. */
    @Test
    void fiveHundredColumns() throws IOException {
        List<Column> columns = IntStream.range(0, 500)
                .mapToObj(i -> new Column(i == 0 ? "id" : "c" + i, i % 2 == 1))
                .toList();

        backfill(BulkFile.ofInserts(folder.resolve("wide.parquet"), columns, Scale.of(20_000), id -> {
            SplittableRandom random = new SplittableRandom(id);
            List<Object> values = new ArrayList<>(List.of((long) id));
            for (Column column : columns.subList(1, columns.size())) {
                values.add(column.isString() ? BulkFile.noise(random, 8) : random.nextLong());
            }
            return values;
        }));
    }

    /** parquet-java puts 100 rows into a page before it looks at the page's size, so this makes two pages. */
    @Test
    void stringsOf900Kilobytes() throws IOException {
        backfill(BulkFile.ofInserts(
                folder.resolve("long-strings.parquet"),
                BulkFile.ID_AND_DAY,
                Scale.of(200),
                id -> List.of((long) id, BulkFile.noise(new SplittableRandom(id), 900_000))));
    }

    private void backfill(BulkFile file) throws IOException {
        long firstPagesBytes = file.firstPagesBytes();
        System.out.printf(
                "%d tables of %,d rows and %d columns. One page of each column takes %d MB%n",
                TABLES, file.rows(), file.columns().size(), firstPagesBytes / 1_000_000);
        assertThat(firstPagesBytes).isGreaterThanOrEqualTo(Scale.of(MIN_BYTES_OF_FIRST_PAGES));
        List<BulkTable> tables = IntStream.range(0, TABLES)
                .mapToObj(i -> new BulkTable(folder.resolve("t" + i), file))
                .toList();
        tables.forEach(BulkTable::commitFile);

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"));
                Deployment deployment = new Deployment(folder, broker)) {
            tables.forEach(table -> table.addTo(deployment));
            deployment.save("");
            long launched = System.nanoTime();
            DeltafeedProcess publisher = deployment.publishWithLauncherFlags();
            deployment.awaitVersions(
                    tables.stream().collect(toMap(BulkTable::name, BulkTable::latestVersion)), publisher);
            System.out.printf(
                    "  Published %.0f s after launch, %s%n", (System.nanoTime() - launched) / 1e9, publisher.usage());

            Audit all = tables.stream()
                    .map(table -> BulkAudit.of(table, deployment))
                    .reduce(Audit.NONE, Audit::plus);
            System.out.println("  " + all);
            assertThat(all).matches(Audit::isExact);
        }
    }
}
