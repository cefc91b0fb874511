package io.deltafeed.sharing;

import static java.util.Objects.requireNonNull;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.HostList;
import io.deltafeed.remote.Peer;
import io.deltafeed.remote.PinnedHttp;
import io.deltafeed.remote.Reach;
import io.deltafeed.remote.Remote;
import io.deltafeed.remote.Resolver;
import io.deltafeed.remote.RetryAfter;
import io.deltafeed.remote.StreamedReply;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.http.HttpHost;
import org.jspecify.annotations.Nullable;

/**
 * A range of a shared file. A broken connection or an expired URL is replaced, and reading goes on at the same byte. The
 * request carries no login of any kind, and goes only where the share may point.
 */
final class UrlStream extends InputStream {
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration TIME_LIMIT = Duration.ofMinutes(10);
    private static final int MAX_REDIRECTS = 5;
    private static final int MAX_RENEWALS = 3;
    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

    /** @param reach that of the server which gave the URL */
    record Target(Secret url, Reach reach) {}

    private final SharingServer server;
    private final String file;
    private final Supplier<Target> urls;
    private final RetryAfter pause = new RetryAfter();
    private final Attempts attempts = new Attempts(pause);
    private Target target;
    private Peer store;
    private long position;
    private long end;
    private long fileSize;
    private @Nullable StreamedReply reply;
    private InputStream body = InputStream.nullInputStream();

    /** @param urls gives a newer URL at each call */
    UrlStream(SharingServer server, String file, Supplier<Target> urls, long offset, long length) {
        this.server = server;
        this.file = file;
        this.urls = urls;
        this.target = urls.get();
        this.store = server.lastLogin().peer();
        this.position = offset;
        this.end = offset + Math.min(length, Long.MAX_VALUE - offset);
    }

    long fileSize() {
        read();
        return fileSize;
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        while (length > 0 && position < end) {
            try {
                if (reply == null) {
                    connect();
                } else {
                    return readSome(into, offset, length);
                }
            } catch (IOException e) {
                close();
                DeltafeedException failure = e instanceof ErrorAnswer answer
                        ? store.away("it answers with HTTP " + answer.status())
                        : store.unanswered(e);
                attempts.waitOrThrow(failure, failure.isPassing() && !(e instanceof InterruptedIOException));
            }
        }
        return length == 0 ? 0 : -1;
    }

    @Override
    public void close() {
        Optional.ofNullable(reply).ifPresent(StreamedReply::close);
        reply = null;
    }

    private int readSome(byte[] into, int offset, int length) throws IOException {
        int count = body.read(into, offset, (int) Math.min(length, end - position));
        if (count < 0) {
            throw new EOFException();
        }
        position += count;
        if (position == end) {
            requireNonNull(reply).skipShortRest();
        }
        return count;
    }

    private void connect() throws IOException {
        attempts.sitOutPause(store);
        for (int renewals = 0; ; renewals++) {
            StreamedReply answer = follow();
            int status = answer.status();
            if (status == 200 || status == 206 || status == 416) {
                accept(answer);
                return;
            } else if (Remote.isTransient(status)) {
                pause.take(answer.header("Retry-After"));
                throw new ErrorAnswer(status, "", "");
            }
            close();
            // Stores refuse an expired URL with 400, 401, 403 or 404, and their clocks are not this machine's.
            if (status == 407 || renewals >= (status == 404 ? 1 : MAX_RENEWALS)) {
                throw refusal(status);
            }
            target = urls.get();
        }
    }

    /** Each redirect passes the same guard. */
    private StreamedReply follow() throws IOException {
        URI url = PinnedHttp.parse(target.url().value()).orElseThrow(this::notHttp);
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            ShareLogin login = server.lastLogin();
            store = login.peer().beside("share's storage", PinnedHttp.originOf(url));
            Map<String, String> range = Map.of("Range", "bytes=" + position + "-" + (end - 1));
            StreamedReply answer = login.http()
                    .send(
                            new PinnedHttp.Request(url, range, Optional.empty(), SILENCE, TIME_LIMIT),
                            this::requireAllowed);
            Optional<String> next = answer.header("Location").filter(unused -> answer.status() / 100 == 3);
            if (next.isEmpty()) {
                reply = answer;
                return answer;
            }
            answer.close();
            url = PinnedHttp.parse(next.get().startsWith("/") ? store.url() + next.get() : next.get())
                    .orElseThrow(this::notHttp);
        }
        throw denied("redirects more than " + MAX_REDIRECTS + " times. Ask the share's provider.");
    }

    private void requireAllowed(HttpHost host, Resolver.Address address) {
        if (!target.reach().mayPointAt(address.reach())) {
            HostList allowed = new HostList(String.join(",", server.settings().privateHosts()));
            if (!allowed.contains(host.getHostName(), host.getPort())
                    && !allowed.contains(address.address().getHostAddress(), host.getPort())) {
                throw denied("has a " + address.reach() + " address, and the share has a " + target.reach()
                        + " one. If its files really lie there, add that host to " + SharingSettings.SECTION
                        + ".privateHosts.");
            }
        }
    }

    private void accept(StreamedReply answer) throws IOException {
        Matcher range = CONTENT_RANGE.matcher(answer.header("Content-Range").orElse(""));
        String wholeSize = answer.header("Content-Length").orElse("");
        if (answer.status() == 416) {
            fileSize = position;
        } else if (answer.isCompressed()) {
            throw denied("does not send " + file + " as it is stored. Ask the share's provider.");
        } else if (answer.status() == 206 && range.matches() && Long.parseLong(range.group(1)) == position) {
            fileSize = Long.parseLong(range.group(3));
        } else if (answer.status() == 200 && position == 0 && wholeSize.matches("\\d{1,18}")) {
            fileSize = Long.parseLong(wholeSize);
        } else {
            throw denied("ignores the byte range that was asked of " + file + ". Ask the share's provider.");
        }
        end = Math.min(end, fileSize);
        body = answer.body();
    }

    private DeltafeedException refusal(int status) {
        return switch (status) {
            case 404 ->
                ErrorCode.FILE_MISSING.error(
                        "The shared file " + file + " does not exist. The provider's VACUUM may have removed it.");
            case 407 -> store.refusedByProxy();
            default ->
                denied("refuses even a new URL for " + file + ", with HTTP " + status
                        + ". The file may be gone, or a firewall may keep this machine out. Ask the share's provider.");
        };
    }

    private DeltafeedException notHttp() {
        return ErrorCode.SHARE_DENIED.error("The share's URL for " + file
                + " is not a plain https:// or http:// URL, so it is not read. Ask the share's provider.");
    }

    private DeltafeedException denied(String complaint) {
        close();
        return ErrorCode.SHARE_DENIED.error("The share's storage at " + store.url() + " " + complaint);
    }
}
