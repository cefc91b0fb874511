package io.deltafeed.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cores that a child process may use. */
public final class Cores {
    static final Cores ALL = new Cores(List.of());

    private static final String ALLOWED = "Cpus_allowed_list:";

    private final List<String> commandPrefix;

    private Cores(List<String> commandPrefix) {
        this.commandPrefix = commandPrefix;
    }

    /** Chooses among the cores that this process may use, which in a container need not begin at 0. */
    public static Cores first(int count) throws IOException {
        List<String> numbers = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(ALLOWED))
                .flatMap(line ->
                        Stream.of(line.substring(ALLOWED.length()).strip().split(",", -1)))
                .flatMap(range -> numbersIn(range).mapToObj(String::valueOf))
                .limit(count)
                .toList();
        if (numbers.size() < count) {
            throw new IllegalStateException("This measure needs " + count + " cores, and has " + numbers.size());
        }
        return new Cores(List.of("taskset", "--cpu-list", String.join(",", numbers)));
    }

    List<String> confine(List<String> command) {
        return Stream.concat(commandPrefix.stream(), command.stream()).toList();
    }

    /** Linux writes {@code 3} or {@code 0-7}. */
    private static IntStream numbersIn(String range) {
        String[] ends = range.split("-", -1);
        return IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
    }
}
