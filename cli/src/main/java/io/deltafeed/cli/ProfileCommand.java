package io.deltafeed.cli;

import io.deltafeed.config.Config;
import io.deltafeed.config.OidcConfig;
import io.deltafeed.setup.Profile;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "profile",
        description = {
            "Print a recipient's profile file for Delta Sharing clients.",
            "It holds the token, so pass it on as you would a password. Where the configuration has only the token's"
                    + " hash, give the token in " + Profile.TOKEN_VARIABLE + ".",
            "A recipient with 'oidc' gets a version 2 profile, with the client secret from " + Profile.SECRET_VARIABLE
                    + "."
        },
        footer = {"  deltafeed profile > everything.share", "  deltafeed profile acme > acme.share"})
final class ProfileCommand implements Runnable {
    @Parameters(
            paramLabel = "RECIPIENT",
            arity = "0..1",
            description = "A name under 'recipients'. Default: the holder of 'authorization', or the only recipient.")
    private @Nullable String recipient;

    @Option(names = "--bearer-token", description = "Write the recipient's bearer token, although it also has 'oidc'.")
    private boolean bearerToken;

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        Config loaded = config.load();
        Optional<String> name = Optional.ofNullable(recipient);
        Optional<OidcConfig> oidc = bearerToken ? Optional.empty() : Profile.oidcOf(loaded, name);
        Optional<String> secret = Optional.ofNullable(
                        System.getenv(oidc.isPresent() ? Profile.SECRET_VARIABLE : Profile.TOKEN_VARIABLE))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
        command.commandLine()
                .getOut()
                .println(
                        oidc.isPresent()
                                ? Profile.json(loaded, oidc.get(), secret)
                                : Profile.json(loaded, name, secret, Instant.now()));
        if (oidc.isPresent() && secret.isEmpty()) {
            command.commandLine()
                    .getErr()
                    .println("deltafeed: The recipient has to put its client's secret in the place of "
                            + Profile.SECRET_TO_FILL_IN + ".");
        }
    }
}
