package io.deltafeed.cli;

import io.deltafeed.setup.Profile;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "profile",
        description = {
            "Print a recipient's profile file for Delta Sharing clients.",
            "It holds the token, so pass it on as you would a password. Where the configuration has only the token's"
                    + " hash, give the token in " + Profile.TOKEN_VARIABLE + "."
        },
        footer = {"  deltafeed profile > everything.share", "  deltafeed profile acme > acme.share"})
final class ProfileCommand implements Runnable {
    @Parameters(
            paramLabel = "RECIPIENT",
            arity = "0..1",
            description = "A name under 'recipients'. Default: the holder of 'authorization', or the only recipient.")
    private @Nullable String recipient;

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        Optional<String> token = Optional.ofNullable(System.getenv(Profile.TOKEN_VARIABLE));
        command.commandLine()
                .getOut()
                .println(Profile.json(config.load(), Optional.ofNullable(recipient), token, Instant.now()));
    }
}
