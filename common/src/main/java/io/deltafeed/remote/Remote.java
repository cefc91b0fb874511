package io.deltafeed.remote;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.deltafeed.core.DeltafeedException;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends requests to one service, and names each transient fault. Making one reaches no server. Thread-safe. */
public final class Remote {
    static final String USER_AGENT =
            "deltafeed/" + requireNonNullElse(Remote.class.getPackage().getImplementationVersion(), "unpackaged");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** A longer pause is left to the caller's back-off, which holds no thread. */
    private static final Duration LONGEST_SLEEP = Duration.ofSeconds(3);

    private static final int ATTEMPTS = 3;

    private static final int MAX_BODY_BYTES = 32 << 20;

    /** The JDK tells a proxy's answer only in its message. */
    private static final Pattern REFUSED_TUNNEL = Pattern.compile("Tunnel failed, got: (\\d{3})");

    private final Peer peer;
    private final HttpClients clients;
    private final RetryAfter pause = new RetryAfter();
    private final Semaphore probe = new Semaphore(1);
    private @Nullable List<Certificate> authorities;
    private volatile @Nullable DeltafeedException outage;

    /** With a client of its own, which ends once nothing refers to it. */
    public Remote(Peer peer) {
        this(peer, new HttpClients());
    }

    public Remote(Peer peer, HttpClients clients) {
        this.peer = peer;
        this.clients = clients;
    }

    /** It repeats a request that is answered with a short {@code Retry-After}. */
    public RemoteReply send(HttpRequest.Builder builder) {
        HttpRequest request = Proxies.ofProcess()
                .authorize(builder.copy().setHeader("User-Agent", USER_AGENT).build());
        try {
            for (int attempt = 1; ; attempt++) {
                pause.sitOut(LONGEST_SLEEP, peer);
                HttpResponse<byte[]> response = sendUnlessAway(request);
                int status = response.statusCode();
                if (status == 407) {
                    throw peer.refusedByProxy();
                } else if (!isTransient(status)) {
                    return RemoteReply.of(response);
                } else if (!pause.take(response.headers().firstValue("Retry-After")) || attempt == ATTEMPTS) {
                    throw peer.away("it answers with HTTP " + status);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw peer.away("waiting for it was interrupted");
        }
    }

    /** 501 says that the service lacks the call. */
    public static boolean isTransient(int status) {
        return (status >= 500 && status != 501) || status == 408 || status == 429;
    }

    /** While the service is silent only one caller waits for it, so that its tables do not take every thread. */
    private HttpResponse<byte[]> sendUnlessAway(HttpRequest request) throws InterruptedException {
        DeltafeedException known = outage;
        if (known != null && !probe.tryAcquire()) {
            throw known;
        }
        try {
            HttpResponse<byte[]> response = await(client().sendAsync(request, head -> limitedBody()));
            outage = null;
            return response;
        } catch (DeltafeedException e) {
            outage = e.isPassing() ? e : null;
            throw e;
        } finally {
            probe.release(known == null ? 0 : 1);
        }
    }

    private HttpResponse.BodySubscriber<byte[]> limitedBody() {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        return HttpResponse.BodySubscribers.mapping(
                HttpResponse.BodySubscribers.ofByteArrayConsumer(chunk -> {
                    chunk.ifPresent(body::writeBytes);
                    if (body.size() > MAX_BODY_BYTES) {
                        throw peer.denied()
                                .error("The " + peer.kind() + " at " + peer.url() + " gives an answer of more than "
                                        + (MAX_BODY_BYTES >> 20) + " MiB, which is the limit. Check its address.");
                    }
                }),
                done -> body.toByteArray());
    }

    /** A request's own timeout would end with the response's headers. */
    private HttpResponse<byte[]> await(CompletableFuture<HttpResponse<byte[]>> response) throws InterruptedException {
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {

            Matcher tunnel = REFUSED_TUNNEL.matcher(String.valueOf(e.getMessage()));
            if (tunnel.find()) {
                throw peer.away("the proxy answers HTTP " + tunnel.group(1) + " when it is asked to connect");
            }
            throw requireNonNullElseGet(
                    DeltafeedException.within(e), () -> peer.unanswered(requireNonNullElse(e.getCause(), e)));
        } catch (TimeoutException e) {
            throw peer.away("it has not answered within " + TIMEOUT.toSeconds() + " s");
        } finally {
            response.cancel(true);
        }
    }

    private synchronized HttpClient client() {
        if (authorities == null) {
            authorities = peer.authorities();
        }
        return clients.trusting(authorities).orElseThrow(() -> peer.away("deltafeed is stopping"));
    }
}
