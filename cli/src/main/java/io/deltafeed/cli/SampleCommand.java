package io.deltafeed.cli;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.sample.LocalSampleFolder;
import io.deltafeed.sample.S3SampleFolder;
import io.deltafeed.sample.SampleFolder;
import io.deltafeed.sample.SampleTable;
import io.deltafeed.storage.Location;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sample",
        description = {
            "Write a sample Delta table that keeps changing.",
            "It holds orders and has the change feed on. A second run continues it."
        },
        footer = {"  deltafeed sample lake/orders", "  deltafeed sample lake/orders --rate 50 --commits 1000"})
final class SampleCommand implements Runnable {
    @Parameters(
            paramLabel = "LOCATION",
            description = "A new or empty folder, local or on S3, or an earlier sample table.")
    private String location = "";

    @Option(names = "--rate", paramLabel = "N", description = "Commits per second. Default: ${DEFAULT-VALUE}.")
    private double rate = 1;

    @Option(names = "--commits", paramLabel = "N", description = "Stop after this many. Default: at Ctrl-C.")
    private long commits = Long.MAX_VALUE;

    @Override
    public void run() {
        if (!(rate > 0) || commits < 0) {
            throw ErrorCode.INVALID_REQUEST.error("--rate must be above 0, and --commits 0 or more.");
        }
        StopSignal stop = StopSignal.listen();
        SampleFolder folder = folder();
        SampleTable table = SampleTable.open(folder);
        var log = LoggerFactory.getLogger(SampleCommand.class);
        log.info("Writing to {}, which is at version {}", folder, table.version());
        Duration interval = Duration.ofNanos((long) (1e9 / rate));
        Duration pause = Duration.ZERO;
        for (long done = 0; done < commits && !stop.await(pause); done++) {
            long start = System.nanoTime();
            table.commit();
            pause = interval.minusNanos(System.nanoTime() - start);
        }
        log.info(
                "Stopped at version {}, with {} rows",
                table.version(),
                table.orders().size());
    }

    private SampleFolder folder() {
        Location parsed = Location.parse(location, Path.of(""));
        return parsed.isLocal() ? new LocalSampleFolder(Path.of("/", parsed.path())) : new S3SampleFolder(parsed);
    }
}
