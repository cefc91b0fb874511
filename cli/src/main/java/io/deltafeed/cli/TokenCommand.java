package io.deltafeed.cli;

import io.deltafeed.config.BearerToken;
import io.deltafeed.core.Json;
import io.deltafeed.core.SigningKey;
import java.io.PrintWriter;
import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "token",
        description = {
            "Make a bearer token for a recipient, and its hash for the configuration.",
            "The token is not stored anywhere, so pass it on now, as you would a password."
        },
        footer = {"  deltafeed token", "  deltafeed token --name laptop --json"})
final class TokenCommand implements Runnable {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What the audit log calls the token. Default: today's date.")
    private @Nullable String givenName;

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Spec
    private CommandSpec command = CommandSpec.create();

    private record TokenJson(String name, String bearerToken, String bearerTokenSha256) {}

    @Override
    public void run() {
        String name = givenName != null
                ? givenName
                : LocalDate.now(ZoneId.systemDefault()).toString();
        if (!name.matches("\\w[\\w.@-]*")) {
            throw new ParameterException(
                    command.commandLine(), "--name may hold letters, digits and the marks . _ @ -");
        }
        String token = SigningKey.randomSecret().value();
        String hash = BearerToken.hash(token).value();
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(Json.MAPPER.writeValueAsString(new TokenJson(name, token, hash)));
        } else {
            out.println("""
                    Give this token to the recipient:

                      %s

                    Add its hash to the recipient in the configuration:

                      tokens:
                      - name: "%s"
                        bearerTokenSha256: "%s\"""".formatted(token, name, hash));
        }
    }
}
