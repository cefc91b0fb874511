package io.deltafeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.console.Logs;
import io.deltafeed.console.StandardOutput;
import io.deltafeed.remote.Proxies;
import io.deltafeed.storage.Stores;
import java.io.PrintWriter;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;

@Command(
        name = "deltafeed",
        description = "A Delta Lake table's changes: on the command line, over Delta Sharing and into Kafka.",
        subcommands = {
            DemoCommand.class,
            ChangesCommand.class,
            InitCommand.class,
            CheckCommand.class,
            ServeCommand.class,
            TokenCommand.class,
            ProfileCommand.class,
            PublishCommand.class,
            StatusCommand.class,
            VerifyCommand.class,
            TailCommand.class,
            SchemaCommand.class,
            CheckpointCommand.class,
            SampleCommand.class,
            HelpCommand.class,
        },
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        optionListHeading = "%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  deltafeed demo",
            "  deltafeed changes s3://lake/orders --from 12",
            "  deltafeed init /data/lake && deltafeed check && deltafeed serve",
            "",
            "Lines name the files that a commit changed. Rows are the changed rows, as events.",
            "Exit status: 0 done, 1 failed, 2 bad usage or configuration."
        },
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        scope = ScopeType.INHERIT)
public final class Main {
    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "How to write logs to standard error. Default: DELTAFEED_LOG_FORMAT, else text.",
            defaultValue = "${env:DELTAFEED_LOG_FORMAT:-text}",
            scope = ScopeType.INHERIT)
    private Logs.Format logFormat = Logs.Format.TEXT;

    @Option(
            names = {"-v", "--verbose"},
            description = "Also log details, libraries' messages and stack traces.",
            scope = ScopeType.INHERIT)
    private boolean verbose;

    private final StandardOutput output;

    private Main(StandardOutput output) {
        this.output = output;
    }

    /** For a command that writes much, or must know that its writes have succeeded. */
    StandardOutput output() {
        return output;
    }

    public static void main(String[] args) {
        int status = ExitCode.SOFTWARE;
        try {
            status = run(args);
        } catch (Error fatal) {
            LoggerFactory.getLogger(Main.class).error("Unexpected failure", fatal);
        } finally {
            // Also after an Error, when a library's threads would keep a process alive that does nothing.
            System.exit(status);
        }
    }

    /** Runs a command with the process's streams and logs, and returns its exit status. */
    public static int run(String... args) {
        silenceUnsafeWarning();
        Proxies.ofProcess().install();
        Stores.installSdkHttp();
        CommandLine deltafeed = commandLine()
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8));
        Main options = deltafeed.getCommand();
        deltafeed.setExecutionStrategy(parsed -> {
            Logs.start(options.logFormat, options.verbose);
            return new RunLast().execute(parsed);
        });
        return deltafeed.execute(args);
    }

    /** The commands, without what concerns the whole process: its streams, its logs and its exit. */
    static CommandLine commandLine() {
        return commandLine(StandardOutput.ofProcess());
    }

    static CommandLine commandLine(StandardOutput output) {
        Main options = new Main(output);
        return new CommandLine(options)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Failures::ofUsage)
                .setExecutionExceptionHandler((failure, command, parsed) ->
                        Failures.ofCommand(failure, command, options.logFormat == Logs.Format.JSON || options.verbose));
    }

    /**
     * Java 24 and later warn that Kafka's libraries use {@code sun.misc.Unsafe}, which an operator can do nothing about.
     * A jar cannot carry the flag that turns this off, so the warning is marked as given.
     */
    private static void silenceUnsafeWarning() {
        try {
            Field warned = Class.forName("sun.misc.Unsafe").getDeclaredField("memoryAccessWarned");
            warned.setAccessible(true);
            warned.setBoolean(null, true);
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            // This Java has no such warning, or will give it.
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"deltafeed " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
