package io.deltafeed.sharing;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.ClientCredentials;
import io.deltafeed.remote.HttpClients;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.PinnedHttp;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** The way into a share under one state of its profile file. Thread-safe. */
final class ShareLogin {
    private static final Duration WARNING_TIME = Duration.ofDays(14);

    private final Path file;
    private final ShareProfile profile;
    private final Peer peer;
    private final PinnedHttp.Client http;
    private final Optional<ClientCredentials> client;

    ShareLogin(Path file, ShareProfile profile, SharingSettings settings, PinnedHttp pinned, HttpClients clients) {
        this.file = file;
        this.profile = profile;
        this.peer = new Peer(
                "share",
                profile.endpoint(),
                SharingSettings.SECTION,
                settings.caFile(),
                true,
                ErrorCode.SHARE_UNAVAILABLE,
                ErrorCode.SHARE_DENIED);
        this.http = pinned.clientFor(peer);
        this.client = profile.client()
                .map(given -> new ClientCredentials(given, peer, askProvider(), clients, InstantSource.system()));
    }

    ShareProfile profile() {
        return profile;
    }

    Peer peer() {
        return peer;
    }

    PinnedHttp.Client http() {
        return http;
    }

    Secret token() {
        return profile.token().orElseGet(() -> client.orElseThrow().token());
    }

    /** Returns whether the next token will be another. */
    boolean giveUp(Secret refused) {
        return client.isPresent() && client.get().giveUp(refused);
    }

    /** For an answer of 401 or 403. */
    DeltafeedException refused(ErrorAnswer answer) {
        String cause = profile.expiration()
                .filter(end -> end.isBefore(Instant.now()))
                .map(end -> "refuses the token, which expired at " + end)
                .orElse(
                        answer.status() == 401
                                ? "refuses the token, which may have expired or been revoked"
                                : "refuses access, so the token may have been revoked, or the table withdrawn");
        return denied(cause + "." + answer.words()).withRemedy(askProvider());
    }

    /** @param complaint goes on from the share's address */
    DeltafeedException denied(String complaint) {
        return ErrorCode.SHARE_DENIED.error("The share at " + profile.endpoint() + " " + complaint);
    }

    Optional<String> expiryWarning() {
        Instant now = Instant.now();
        return profile.expiration()
                .filter(end -> end.isBefore(now.plus(WARNING_TIME)))
                .map(end -> "The token of the share at " + profile.endpoint()
                        + (end.isBefore(now) ? " expired at " : " expires at ") + end + ". " + askProvider());
    }

    private String askProvider() {
        return "Ask the share's provider for a new profile file, and save it as " + file + ".";
    }
}
