package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.core.TableName;
import io.deltafeed.log.VersionSource;
import io.deltafeed.remote.PinnedHttp;
import io.deltafeed.remote.Remote;
import io.deltafeed.remote.RetryAfter;
import io.deltafeed.remote.StreamedReply;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server that one profile file names. It sends requests with the token, and names their failures. Thread-safe. */
public final class SharingServer {
    /** What comes before the server's own words in a message. */
    static final String QUOTATION = "The share's server says ";

    private static final Logger LOG = LoggerFactory.getLogger(SharingServer.class);
    private static final Pattern QUOTED = Pattern.compile(" ?" + QUOTATION + "\"[^\"]*\"\\.");
    private static final Duration SILENCE = Duration.ofMinutes(2);
    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);
    private static final Duration BETWEEN_WARNINGS = Duration.ofDays(1);

    /** After a 429 that does not say how long to wait. */
    private static final Duration USUAL_PAUSE = Duration.ofSeconds(2);

    /**
     * One request.
     *
     * @param path from the endpoint on, with its query
     * @param body of a POST; empty for a GET
     * @param refusal the code for an answer of 400 or 403, if the caller will look into its cause
     */
    record Call(String path, Optional<Map<String, Object>> body, Optional<ErrorCode> refusal) {
        static Call get(String path) {
            return new Call(path, Optional.empty(), Optional.empty());
        }

        static Call post(String path, Map<String, Object> body) {
            return new Call(path, Optional.of(body), Optional.empty());
        }

        Call refusedAs(ErrorCode code) {
            return new Call(path, body, Optional.of(code));
        }
    }

    /** Reads a successful answer. After an {@code IOException} it may be given another answer to the same call. */
    @FunctionalInterface
    interface Reader<T> {
        T read(StreamedReply reply) throws IOException;
    }

    private final String profileFile;
    private final SharingSettings settings;
    private final SharingClient client;
    private final RetryAfter pause = new RetryAfter();
    private final WaitOffer waitOffer = new WaitOffer();

    // Guarded by this.
    private @Nullable ShareLogin login;
    private Instant nextWarning = Instant.MIN;

    SharingServer(String profileFile, SharingSettings settings, SharingClient client) {
        this.profileFile = profileFile;
        this.settings = settings;
        this.client = client;
    }

    /** A message without the server's own words, which may say more about the provider than others should know. */
    public static String withoutQuotation(String message) {
        return QUOTED.matcher(message).replaceAll("");
    }

    /** Touches neither the profile nor the server, so it cannot fail. */
    public VersionSource table(TableName name) {
        return new SharedVersions(new TableCalls(this, name));
    }

    public ShareListings listings() {
        return new ShareListings(this);
    }

    /** Present once the profile's token is near its end. */
    public Optional<String> expiryWarning() {
        return login().expiryWarning();
    }

    SharingSettings settings() {
        return settings;
    }

    SharingClient client() {
        return client;
    }

    WaitOffer waitOffer() {
        return waitOffer;
    }

    /** The file is read for each call, so that a new token needs no restart. */
    synchronized ShareLogin login() {
        Path file = pathOf(profileFile);
        ShareProfile profile = ShareProfile.read(file);
        if (login == null || !login.profile().equals(profile)) {
            login = client.logIn(file, profile, settings);
        }
        if (Instant.now().isAfter(nextWarning)) {
            login.expiryWarning().ifPresent(warning -> {
                LOG.warn("{}", warning);
                nextWarning = Instant.now().plus(BETWEEN_WARNINGS);
            });
        }
        return login;
    }

    /** For a download, which needs no token, and so no fresh reading of the file. */
    synchronized ShareLogin lastLogin() {
        return login != null ? login : login();
    }

    /** Makes a call, and repeats it a few times while its faults are transient. */
    <T> T ask(Call call, Reader<T> reader) {
        Attempts attempts = new Attempts(pause);
        while (true) {
            ShareLogin current = login();
            attempts.sitOutPause(current.peer());
            Secret token = current.token();
            try {
                return send(call, current, token, reader);
            } catch (ErrorAnswer answer) {
                DeltafeedException failure = explain(answer.scrubbed(token), call, current);
                attempts.waitOrThrow(failure, failure.isPassing() || (answer.status() == 401 && current.giveUp(token)));
            } catch (MalformedAnswer e) {
                throw current.denied("gives an answer that cannot be used: " + e.getMessage()
                        + ". Check the profile's endpoint, and then ask the share's provider.");
            } catch (IOException e) {
                DeltafeedException failure = current.peer().unanswered(e);
                attempts.waitOrThrow(failure, failure.isPassing() && !(e instanceof InterruptedIOException));
            }
        }
    }

    private <T> T send(Call call, ShareLogin current, Secret token, Reader<T> reader) throws IOException {
        Map<String, String> headers = new HashMap<>(TableCalls.HEADERS);
        headers.put("Authorization", "Bearer " + token.value());
        headers.put("Accept-Encoding", "gzip");
        PinnedHttp.Request request = new PinnedHttp.Request(
                URI.create(current.profile().endpoint() + call.path()),
                headers,
                call.body().map(Json.MAPPER::writeValueAsString),
                SILENCE,
                TIME_LIMIT);
        // The endpoint may lie anywhere, since the operator has chosen the profile.
        try (StreamedReply reply = current.http().send(request, (host, address) -> {})) {
            if (reply.status() == 200 || reply.status() == 204) {
                T answer = reader.read(reply);
                reply.skipShortRest();
                return answer;
            } else if (Remote.isTransient(reply.status())
                    && !pause.take(reply.header("Retry-After"))
                    && reply.status() == 429) {
                pause.begin(USUAL_PAUSE);
            }
            throw ErrorAnswer.of(reply);
        }
    }

    private static DeltafeedException explain(ErrorAnswer answer, Call call, ShareLogin current) {
        int status = answer.status();
        if (answer.tableFault().isPresent() && status != 429) {
            return answer.tableFault().get().error("The share cannot give this part of the table." + answer.words());
        } else if (Remote.isTransient(status)) {
            return current.peer()
                    .away("it answers with HTTP " + status)
                    .withRemedy(answer.words().strip());
        } else if ((status == 400 || status == 403) && call.refusal().isPresent()) {
            return call.refusal().get().error(answer.words().strip());
        }
        return switch (status) {
            case 401, 403 -> current.refused(answer);
            case 404 ->
                ErrorCode.TABLE_NOT_FOUND.error("The share does not have that name, or no longer grants it."
                        + answer.words() + " Check the name and the profile's endpoint, or ask the share's provider.");
            case 407 -> current.peer().refusedByProxy();
            default ->
                current.denied(
                        status / 100 == 3
                                ? "answers with a redirect, and its token may go only to that endpoint. Ask the share's provider for a profile with the new one."
                                : "refuses a request." + answer.words() + " Ask the share's provider.");
        };
    }

    private static Path pathOf(String file) {
        try {
            return Path.of(file);
        } catch (InvalidPathException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "The profile file " + file + " has a name that needs a UTF-8 locale, such as LANG=C.UTF-8.");
        }
    }
}
