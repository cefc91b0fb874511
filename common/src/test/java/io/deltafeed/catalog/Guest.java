package io.deltafeed.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.config.Config;
import io.deltafeed.config.TableConfig;
import io.deltafeed.log.Start;
import io.deltafeed.parquet.NativeCodecs;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowStream;
import io.deltafeed.runtime.HeapPlan;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Uses a lake as a plugin does, in a JVM of its own, and fails if anything is left afterwards. */
public final class Guest {
    /** Shorter than the timeouts of calls and of idle threads, which must not be what ends them. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private Guest() {}

    /** Takes a configuration whose tables can be read, or nothing for tables whose calls hang. */
    public static void main(String[] args) throws Exception {
        NativeCodecs.leaveNoFiles();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        if (args.length > 0) {
            startAndStopTasks(Config.parse(args[0]));
        } else {
            closeWhileCallsHang();
        }
        eventually(() -> assertThat(threads()).isSubsetOf(before));
        assertThat(Path.of(System.getProperty("java.io.tmpdir"))).isEmptyDirectory();
    }

    private static void startAndStopTasks(Config config) throws InterruptedException {
        try (Lake lake = new Lake(HeapPlan.forReading())) {
            System.out.println(runTask(lake, config));
            long lasting = lastingThreads();
            long sockets = sockets();
            for (int task = 0; task < 20; task++) {
                runTask(lake, config);
            }
            eventually(() -> assertThat(lastingThreads()).isLessThanOrEqualTo(lasting));
            // A pool opens another connection whenever more calls than before coincide.
            eventually(() -> assertThat(sockets()).isLessThan(sockets + 15));
        }
    }

    /** Returns the tables that have given events. */
    private static List<String> runTask(Lake lake, Config config) {
        try (InventoryWatch watch = lake.watch(Clock.systemUTC(), inventory -> {})) {
            watch.follow(config);
            Inventory inventory = watch.afterFirstLook();
            for (TableConfig table : inventory.config().tables()) {
                assertThat(follow(inventory, table).events().first()).isNotNull();
            }
            return Lakes.names(inventory);
        }
    }

    private static void closeWhileCallsHang() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Config config = Config.parse("""
                    signingKey: k
                    unityCatalog: {url: 'URL'}
                    storage:
                      - {prefix: 's3://placed/', endpoint: 'URL', accessKey: a, secretKey: s, region: us-east-1}
                      - {prefix: 's3://unplaced/', endpoint: 'URL', accessKey: a, secretKey: s}
                      - {prefix: 'abfss://a.dfs.core.windows.net/', endpoint: 'URL/a', accountKey: a2V5}
                    shares:
                      - name: s
                        schemas:
                          - name: d
                            discover: {location: 's3://placed/folder'}
                            tables:
                              - {name: s3, location: 's3://placed/t'}
                              - {name: region, location: 's3://unplaced/t'}
                              - {name: azure, location: 'abfss://lake@a.dfs.core.windows.net/t'}
                          - {name: e, discover: {location: 'uc://main.sales'}}
                    """.replace("URL", "http://127.0.0.1:" + silent.getLocalPort()));
            List<Socket> calls = new ArrayList<>();
            try (Lake lake = new Lake(HeapPlan.forReading());
                    InventoryWatch watch = lake.watch(Clock.systemUTC(), inventory -> {})) {
                watch.follow(config);
                List<RowStream> streams = config.tables().stream()
                        .map(table -> follow(watch.inventory(), table))
                        .toList();
                while (calls.size() < streams.size() + config.discoveries().size()) {
                    Socket call = silent.accept();
                    calls.add(call);
                    assertThat(call.getInputStream().read())
                            .as("a request has come")
                            .isPositive();
                }
                streams.forEach(RowStream::close);
            }
            for (Socket call : calls) {
                awaitEnd(call);
            }
        }
    }

    private static void awaitEnd(Socket call) throws IOException {
        try (call) {
            call.setSoTimeout((int) PATIENCE.toMillis());
            call.getInputStream().readAllBytes();
        } catch (SocketException reset) {
            // A call that is broken off may end either way.
        }
    }

    private static RowStream follow(Inventory inventory, TableConfig table) {
        return RowStream.follow(inventory.logOf(table), RowOptions.of(table.name()), Start.SNAPSHOT);
    }

    /** Without those of the JVM's common pool, on which the JDK's HTTP client completes its answers. */
    private static List<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.getName().startsWith("ForkJoinPool.commonPool"))
                .toList();
    }

    /** Without those of the lake's own pools, which grow and shrink with the work. */
    private static long lastingThreads() {
        return threads().stream()
                .filter(thread -> !thread.getName().matches("deltafeed-(step|http)-.*"))
                .count();
    }

    private static long sockets() {
        return openFiles("socket:").size();
    }

    /** As Linux names them. */
    static List<String> openFiles(String prefix) {
        List<String> names = new ArrayList<>();
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            try {
                names.add(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (IOException closedMeanwhile) {
                // It does not count.
            }
        }
        return names.stream().filter(name -> name.startsWith(prefix)).toList();
    }

    /** Awaitility would start threads. */
    private static void eventually(Runnable check) throws InterruptedException {
        for (long end = System.nanoTime() + PATIENCE.toNanos(); ; Thread.sleep(20)) {
            try {
                check.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() - end > 0) {
                    throw notYet;
                }
            }
        }
    }
}
