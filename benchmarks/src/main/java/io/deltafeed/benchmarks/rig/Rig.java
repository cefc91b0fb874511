package io.deltafeed.benchmarks.rig;

import io.deltafeed.broker.EmbeddedBroker;
import io.deltafeed.broker.Loopback;
import io.deltafeed.core.Threads;
import io.deltafeed.testkit.ConnectWorker;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.ReleasedJar;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Folders, servers and programs. The servers start when they are first needed. The working folder is the checkout. */
public final class Rig implements AutoCloseable {
    private static final String LAUNCHER_FLAGS =
            "-XX:+ExitOnOutOfMemoryError -XX:+UseSerialGC -Xms192m -Xmn64m -Xmx512m";
    private static final String WORKER_FLAGS =
            "-Xms256m -Xmx2g -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 -XX:MaxInlineLevel=15";
    private static final Path HUGE_PAGES = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");

    private final Path cache;
    private final Path scratch = Path.of("benchmarks/target/last-run").toAbsolutePath();
    private final AtomicInteger names = new AtomicInteger();
    private @Nullable MinioServer minio;
    private @Nullable Kafka kafka;

    private record Kafka(EmbeddedBroker broker, Admin admin) {}

    /** The cache holds the peers and the workloads from run to run. */
    public Rig(Path cache) throws IOException {
        this.cache = cache;
        Utils.delete(scratch.toFile());
        Files.createDirectories(scratch);
    }

    public Path workloads() throws IOException {
        return Files.createDirectories(cache.resolve("workloads"));
    }

    /** One that this run has not used. */
    public String name(String stem) {
        return stem + "-" + names.incrementAndGet();
    }

    /** Logs and configurations stay here until the next run. */
    public Path scratch(String name) {
        return scratch.resolve(name);
    }

    public MinioServer minio() throws IOException {
        if (minio == null) {
            minio = new MinioServer(workloads().resolve("minio"));
        }
        return minio;
    }

    public String kafkaServers() {
        return kafka().broker().bootstrapServers();
    }

    public Topic topic(String stem) {
        return new Topic(kafka().admin(), kafkaServers(), name(stem));
    }

    /** Has the broker also compile its code for many small transactions, which a broker in use has long done. */
    public void warmUpForSmallTransactions() throws Exception {
        String servers = kafkaServers();
        Callable<Boolean> chatter = () -> {
            try (Topic topic = topic("warm-up")) {
                WarmUp.chatter(servers, topic);
                return true;
            }
        };
        Threads.pool("warm-up", WarmUp.CHATTERERS)
                .invokeAll(Collections.nCopies(WarmUp.CHATTERERS, chatter))
                .forEach(Threads::join);
    }

    /** The first call for a commit builds it from the project's history. */
    public Build release(String commit) throws IOException, InterruptedException {
        return new Build("release " + commit, ReleasedJar.launcher(commit, Path.of("."), cache));
    }

    /** The launcher, with {@code JAVA_OPTS} as they are now and then these flags. */
    public Child deltafeed(Build build, String command, Path config, String jvmFlags, Object... options)
            throws IOException {
        String flags = System.getenv().getOrDefault("JAVA_OPTS", "") + " " + jvmFlags;

        return start(
                command, Map.of("JAVA_OPTS", flags), build.command(command, "--config", config.toString()), options);
    }

    /** The launcher with those arguments, for a caller that reads its output. */
    public ProcessBuilder deltafeedCommand(Build build, Object... args) {
        return piped(build.command(), args);
    }

    public ProcessBuilder pythonCommand(String script, Object... args) {
        return piped(List.of(pythonProgram(), peer(script)), args);
    }

    public Child java(Class<?> main, Object... args) throws IOException {
        return startJava(Cores.ALL, List.of("-XX:+UseParallelGC"), main, args);
    }

    /** With the compiler's flags, the collector, the heap and the pages that the launcher gives by default, and then {@code JAVA_OPTS}. */
    public Child javaWithLauncherFlags(Cores cores, Class<?> main, Object... args) throws IOException {
        boolean hasHugePages =
                Files.exists(HUGE_PAGES) && Files.readString(HUGE_PAGES).contains("[madvise]");
        String flags = LAUNCHER_FLAGS
                + (hasHugePages ? " -XX:+UseTransparentHugePages " : " ")
                + System.getenv().getOrDefault("JAVA_OPTS", "");
        List<String> all =
                new ArrayList<>(List.of("@" + Path.of("cli/compiler.options").toAbsolutePath()));
        all.addAll(List.of(flags.strip().split("\\s+", -1)));
        return startJava(cores, all, main, args);
    }

    /** A worker with the collector and the heap of Kafka's own script, and then {@code JAVA_OPTS}. It returns once the connector is created. */
    public Child connector(Map<String, String> properties) throws Exception {
        int port = Loopback.freePort();
        String flags = WORKER_FLAGS + " " + System.getenv().getOrDefault("JAVA_OPTS", "");
        List<String> command = ConnectWorker.cluster(
                        Path.of("."), Files.createDirectory(scratch(name("worker"))), kafkaServers())
                .jvmFlags(flags.strip().split("\\s+", -1))
                .command(port);
        Child worker = start("connect", Map.of(), command);
        worker.await(() -> Http.listens(port)
                && Http.put(URI.create("http://127.0.0.1:" + port + "/connectors/bench/config"), properties));
        return worker;
    }

    public Child python(String script, Object... args) throws IOException {
        return python(Cores.ALL, script, args);
    }

    public Child python(Cores cores, String script, Object... args) throws IOException {
        String python = pythonProgram();
        // After Spark's own jars, so that its versions of the shared libraries win.
        String connectors = cache.resolve("spark-jars/*").toString();
        Map<String, String> environment =
                Map.of("SPARK_DIST_CLASSPATH", connectors, "SPARK_LOCAL_IP", "127.0.0.1", "PYSPARK_PYTHON", python);
        return start(script, environment, cores.confine(List.of(python, peer(script))), args);
    }

    @Override
    public void close() throws IOException {
        if (minio != null) {
            minio.close();
        }
        if (kafka != null) {
            kafka.admin().close();
            kafka.broker().close();
            Utils.delete(scratch("kafka").toFile());
        }
    }

    private String pythonProgram() {
        return cache.resolve("conda/bin/python").toString();
    }

    private static String peer(String script) {
        return Path.of("benchmarks/peers", script + ".py").toAbsolutePath().toString();
    }

    private ProcessBuilder piped(List<String> program, Object... args) {
        return new ProcessBuilder(
                        Stream.concat(program.stream(), Stream.of(args).map(String::valueOf))
                                .toList())
                .redirectError(scratch(name("command") + ".log").toFile());
    }

    private Child startJava(Cores cores, List<String> flags, Class<?> main, Object... args) throws IOException {
        List<String> program = new ArrayList<>();
        program.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
        program.addAll(flags);
        program.add(main.getName());
        List<String> classPath = Stream.of(System.getProperty("java.class.path").split(":"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .toList();
        Map<String, String> environment = Map.of("CLASSPATH", String.join(":", classPath));
        return start(main.getSimpleName(), environment, cores.confine(program), args);
    }

    private Child start(String stem, Map<String, String> environment, List<String> program, Object... args)
            throws IOException {
        Stream<String> command = Stream.concat(program.stream(), Stream.of(args).map(String::valueOf));
        return new Child(command.toList(), environment, scratch(name(stem) + ".log"));
    }

    private Kafka kafka() {
        if (kafka == null) {
            // Records then bear the time of their arrival, so that no consumer has to share the cores with a producer.
            Map<String, String> settings = Map.of("log.message.timestamp.type", "LogAppendTime");
            EmbeddedBroker broker = EmbeddedBroker.start(scratch("kafka"), settings);
            kafka = new Kafka(broker, Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers())));
            try (Topic topic = topic("warm-up")) {
                WarmUp.fill(broker.bootstrapServers(), topic.name());
            }
        }
        return kafka;
    }
}
