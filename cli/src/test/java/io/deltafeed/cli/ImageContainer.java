package io.deltafeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.core.Json;
import io.deltafeed.testkit.DeltafeedProcess;
import io.deltafeed.testkit.DeltafeedProcess.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A Buildah container of the image that {@code docker/test-image} built, with a read-only root. Closing kills its processes. */
final class ImageContainer implements AutoCloseable {
    /** Buildah has no option for a read-only root. So root makes it so, and then becomes the user, with no privileges. */
    private static final String HARDEN = """
            mount -o remount,bind,ro / && exec setpriv --reuid "$0" --regid "$(id -g "$0")" --clear-groups \\
                --inh-caps=-all --bounding-set=-all --no-new-privs "$@"
            """;

    private final String name = output("buildah", "from", "--pull-never", System.getProperty("image"));
    private final JsonNode image =
            Json.MAPPER.readTree(output("buildah", "inspect", name)).requiredAt("/OCIv1/config");
    private final List<String> buildahRun =
            new ArrayList<>(List.of("buildah", "run", "--user", "0", "--cap-add", "CAP_SYS_ADMIN"));
    private final List<DeltafeedProcess> started = new ArrayList<>();

    /** Each volume is {@code PATH:TARGET}, or {@code PATH:TARGET:ro}. */
    ImageContainer(Map<String, String> environment, List<String> volumes) {
        environment.forEach((variable, value) -> buildahRun.addAll(List.of("--env", variable + "=" + value)));
        volumes.forEach(volume -> buildahRun.addAll(List.of("--volume", volume)));
        buildahRun.addAll(
                List.of(name, "--", "sh", "-c", HARDEN, image.required("User").asString()));
    }

    /** Starts the image's entrypoint with these arguments, which {@code buildah run} does not do by itself. */
    DeltafeedProcess start(List<String> arguments) {
        Stream<String> entrypoint = image.required("Entrypoint").valueStream().map(JsonNode::asString);
        return startProgram(Stream.concat(entrypoint, arguments.stream()).toList());
    }

    Result run(String... arguments) {
        return start(List.of(arguments)).awaitExit();
    }

    /** Runs a program other than the entrypoint, as a health check does. */
    Result exec(List<String> command) {
        return startProgram(command).awaitExit();
    }

    /** Sends SIGTERM to the JVM, as an engine would, and waits for the exit. */
    static Result terminate(DeltafeedProcess process) {
        assertThat(descendants(process)
                        .filter(child -> child.info().command().orElse("").endsWith("/java")))
                .singleElement()
                .satisfies(ProcessHandle::destroy);
        return process.awaitExit();
    }

    @Override
    public void close() {
        for (DeltafeedProcess process : started) {
            if (process.isAlive()) {
                descendants(process).forEach(ProcessHandle::destroyForcibly);
                process.awaitExit();
            }
            process.close();
        }
        output("buildah", "rm", name);
    }

    private DeltafeedProcess startProgram(List<String> command) {
        DeltafeedProcess process = DeltafeedProcess.in(ComposeFile.PROJECT)
                .startProgram(
                        Stream.concat(buildahRun.stream(), command.stream()).toList());
        started.add(process);
        return process;
    }

    private static Stream<ProcessHandle> descendants(DeltafeedProcess process) {
        return ProcessHandle.of(process.pid()).stream().flatMap(ProcessHandle::descendants);
    }

    /** Runs a program outside any container, and fails if that does. */
    static String output(String... command) {
        try (DeltafeedProcess process = DeltafeedProcess.in(ComposeFile.PROJECT).startProgram(List.of(command))) {
            Result result = process.awaitExit();
            assertThat(result.status()).as(process::toString).isZero();
            return result.out().strip();
        }
    }
}
