package io.deltafeed.storage.cloud;

import io.deltafeed.remote.Proxies;
import io.deltafeed.remote.ProxyServer;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.NTCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.conn.DefaultRoutePlanner;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpService;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;

/** The AWS SDK's HTTP clients, with the process's proxies in place of the SDK's own reading of the settings. */
public final class SdkHttp implements SdkHttpService {

    @Override
    public ApacheHttpClient.Builder createHttpClientBuilder() {
        CredentialsProvider logins = new BasicCredentialsProvider();
        return ApacheHttpClient.builder()
                .proxyConfiguration(ProxyConfiguration.builder()
                        .useSystemPropertyValues(false)
                        .useEnvironmentVariableValues(false)
                        .build())
                .httpRoutePlanner(new Routes(logins))
                .credentialsProvider(logins);
    }

    /** It notes the login of each proxy that it chooses, for when that proxy asks. */
    private static final class Routes extends DefaultRoutePlanner {
        private final CredentialsProvider logins;
        private final Map<HttpHost, Optional<HttpHost>> proxies = new ConcurrentHashMap<>();

        Routes(CredentialsProvider logins) {
            super(null);
            this.logins = logins;
        }

        @Override
        protected @Nullable HttpHost determineProxy(HttpHost target, HttpRequest request, HttpContext context) {
            return proxies.computeIfAbsent(
                            target,
                            host -> Proxies.ofProcess()
                                    .serverFor(URI.create(host.toURI()))
                                    .map(this::noted))
                    .orElse(null);
        }

        private HttpHost noted(ProxyServer proxy) {
            HttpHost address = new HttpHost(proxy.host(), proxy.port());
            proxy.login()
                    .ifPresent(login -> logins.setCredentials(
                            new AuthScope(address),
                            new NTCredentials(login.user(), login.password().value(), null, null)));
            return address;
        }
    }
}
