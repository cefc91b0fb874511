package io.deltafeed.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.core.Threads;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.commons.io.IOUtils;
import org.apache.http.HttpHost;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpUriRequest;
import org.apache.http.client.methods.RequestBuilder;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.client.utils.URIUtils;
import org.apache.http.config.ConnectionConfig;
import org.apache.http.config.MessageConstraints;
import org.apache.http.conn.ConnectTimeoutException;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.ContentType;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClientBuilder;

/**
 * HTTP for URLs that someone else has chosen. It looks a host up once, shows each address to a guard, and connects to that very
 * address, so a name cannot change its meaning after the check. The JDK's client has no way to do that. It follows no
 * redirect and keeps no cookie. Thread-safe.
 */
public final class PinnedHttp implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 1024;
    private static final int CONNECT_MILLIS = 10_000;
    private static final MessageConstraints HEADER_LIMITS = MessageConstraints.custom()
            .setMaxHeaderCount(200)
            .setMaxLineLength(32 << 10)
            .build();

    /**
     * A GET, or with JSON, a POST.
     *
     * @param silence the longest wait for the next byte
     * @param limit the longest time until the last byte
     */
    public record Request(
            URI url, Map<String, String> headers, Optional<String> json, Duration silence, Duration limit) {
        @Override
        public String toString() {
            return "a request to " + originOf(url);
        }
    }

    private final Resolver resolver;
    private final ScheduledThreadPoolExecutor deadlines =
            new ScheduledThreadPoolExecutor(1, Threads.named("http-deadlines"), new ThreadPoolExecutor.DiscardPolicy());
    private final Map<List<Certificate>, CloseableHttpClient> clients = new HashMap<>();

    public PinnedHttp(Resolver resolver) {
        this.resolver = resolver;
        deadlines.setRemoveOnCancelPolicy(true);
    }

    /** Empty unless the text is an absolute HTTP URL without a login. */
    public static Optional<URI> parse(String text) {
        try {
            URI url = new URI(text);
            return Optional.of(url)
                    .filter(unused ->
                            text.matches("(?is)https?://[^/?#@]+([/?].*)?") && URIUtils.extractHost(url) != null);
        } catch (URISyntaxException quotesTheText) {
            return Optional.empty();
        }
    }

    /** The part of a signed URL that may be shown. */
    public static URI originOf(URI url) {
        return URI.create(url.getScheme() + "://" + url.getRawAuthority());
    }

    /** A client that trusts what the peer's settings say. */
    public Client clientFor(Peer peer) {
        return new Client(peer.authorities());
    }

    /** Breaks off the requests that are under way. */
    @Override
    public synchronized void close() {
        deadlines.shutdownNow();
        clients.values().forEach(IOUtils::closeQuietly);
    }

    private synchronized CloseableHttpClient trusting(List<Certificate> authorities) throws IOException {
        if (deadlines.isShutdown()) {
            throw new IOException("The client is closed.");
        }
        return clients.computeIfAbsent(
                authorities,
                unused -> HttpClientBuilder.create()
                        .setSSLContext(authorities.isEmpty() ? null : Trust.contextOf(authorities))
                        .setUserAgent(Remote.USER_AGENT)
                        .setMaxConnTotal(MAX_CONNECTIONS)
                        .setMaxConnPerRoute(MAX_CONNECTIONS)
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setMessageConstraints(HEADER_LIMITS)
                                .build())
                        .evictIdleConnections(1, TimeUnit.MINUTES)
                        .disableRedirectHandling()
                        .disableCookieManagement()
                        .disableAutomaticRetries()
                        .disableContentCompression()
                        .disableConnectionState()
                        .build());
    }

    public final class Client {
        private final List<Certificate> authorities;

        private Client(List<Certificate> authorities) {
            this.authorities = authorities;
        }

        /** The guard is given the host with each of its addresses, and refuses one by throwing. */
        public StreamedReply send(Request request, BiConsumer<HttpHost, Resolver.Address> guard) throws IOException {
            HttpHost named = URIUtils.extractHost(request.url());
            int usualPort = named.getSchemeName().equals("https") ? 443 : 80;
            HttpHost host = new HttpHost(
                    named.getHostName(), named.getPort() < 0 ? usualPort : named.getPort(), named.getSchemeName());
            Optional<ProxyServer> proxy = Proxies.ofProcess().serverFor(request.url());
            List<Resolver.Address> addresses = resolve(host, proxy.isPresent());
            addresses.forEach(address -> guard.accept(host, address));
            if (proxy.isPresent()) {
                // Where the proxy really connects is not known, so its answer is trusted least.
                return execute(request, host, proxy, Reach.PUBLIC);
            }
            for (Iterator<Resolver.Address> left = addresses.iterator(); ; ) {
                Resolver.Address next = left.next();
                try {
                    HttpHost pinned =
                            new HttpHost(next.address(), host.getHostName(), host.getPort(), host.getSchemeName());
                    return execute(request, pinned, proxy, next.reach());
                } catch (SocketException | ConnectTimeoutException e) {
                    if (!left.hasNext()) {
                        throw e;
                    }
                }
            }
        }

        private List<Resolver.Address> resolve(HttpHost host, boolean isProxied) throws UnknownHostException {
            try {
                return resolver.resolve(host.getHostName());
            } catch (UnknownHostException e) {
                // Behind a proxy, a machine often knows no outside names.
                if (isProxied) {
                    return List.of();
                }
                throw e;
            }
        }

        private StreamedReply execute(Request request, HttpHost host, Optional<ProxyServer> proxy, Reach reach)
                throws IOException {
            HttpUriRequest message = messageOf(request, proxy);
            HttpClientContext context = HttpClientContext.create();
            context.setCredentialsProvider(new BasicCredentialsProvider());
            proxy.ifPresent(server -> server.login()
                    .ifPresent(login -> context.getCredentialsProvider()
                            .setCredentials(
                                    new AuthScope(server.host(), server.port()),
                                    new UsernamePasswordCredentials(
                                            login.user(), login.password().value()))));
            CloseableHttpClient client = trusting(authorities);
            Future<?> deadline =
                    deadlines.schedule(message::abort, request.limit().toMillis(), TimeUnit.MILLISECONDS);
            try {
                return new StreamedReply(client.execute(host, message, context), reach, deadline);
            } catch (IOException | RuntimeException e) {
                deadline.cancel(false);
                // A client that is being closed throws unchecked exceptions.
                throw message.isAborted()
                        ? new SocketTimeoutException()
                        : e instanceof IOException known ? known : new IOException();
            }
        }
    }

    private static HttpUriRequest messageOf(Request request, Optional<ProxyServer> proxy) {
        RequestBuilder message = RequestBuilder.create(request.json().isPresent() ? "POST" : "GET")
                .setUri(request.url())
                // A signature covers the host and the path just as they are spelled.
                .setHeader("Host", request.url().getRawAuthority())
                .setConfig(RequestConfig.custom()
                        .setNormalizeUri(false)
                        .setConnectTimeout(CONNECT_MILLIS)
                        .setConnectionRequestTimeout(CONNECT_MILLIS)
                        .setSocketTimeout((int) request.silence().toMillis())
                        .setProxy(proxy.map(server -> new HttpHost(server.host(), server.port()))
                                .orElse(null))
                        .build());
        request.headers().forEach(message::setHeader);
        request.json()
                .ifPresent(json ->
                        message.setEntity(new ByteArrayEntity(json.getBytes(UTF_8), ContentType.APPLICATION_JSON)));
        return message.build();
    }
}
