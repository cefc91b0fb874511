package io.deltafeed.cli;

import io.deltafeed.console.Printable;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import java.io.PrintWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into a message and an exit status. Only a bug gets a stack trace. */
final class Failures {
    private Failures() {}

    static int ofUsage(ParameterException mistake, String[] args) {
        CommandLine command = mistake.getCommandLine();
        PrintWriter err = command.getErr();
        print(String.valueOf(mistake.getMessage()), err);
        UnmatchedArgumentException.printSuggestions(mistake, err);
        if (args.length == 0) {
            command.usage(err);
        } else {
            err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return ExitCode.USAGE;
    }

    static int ofCommand(Exception failure, CommandLine command, boolean toLog) {
        Logger log = LoggerFactory.getLogger(Main.class);
        DeltafeedException known = DeltafeedException.within(failure);
        if (known == null) {
            log.error("Unexpected failure", failure);
            return ExitCode.SOFTWARE;
        }
        if (toLog) {
            log.error(known.getMessage(), known);
        } else {
            print(known.getMessage(), command.getErr());
        }
        boolean badUsage = known.code() == ErrorCode.INVALID_CONFIGURATION || known.code() == ErrorCode.INVALID_REQUEST;
        return badUsage ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }

    private static void print(String message, PrintWriter err) {
        err.println("deltafeed: " + Printable.indented(message));
    }
}
