package io.deltafeed.storage.gcs;

import com.google.api.client.http.javanet.NetHttpTransport;
import io.deltafeed.core.Secret;
import io.deltafeed.remote.Proxies;
import io.deltafeed.remote.ProxyServer;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.StorageEntry.Endpoints;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.cloud.CoreSite;
import io.deltafeed.storage.cloud.S3Connections;
import io.deltafeed.storage.cloud.S3Objects;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UrlTerms;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.regions.Region;

/**
 * A bucket of Google Cloud Storage, read through its XML API, which is S3's protocol with an OAuth token. That spares
 * the jar Google's storage client and its gRPC.
 */
public final class GcsBucket extends S3Objects {
    private static final URI GOOGLE = URI.create("https://storage.googleapis.com");
    public static final String REGION = "auto";

    /** Null where each table brings its own token. */
    private final @Nullable GoogleIdentity identity;

    private final URI publicUrl;

    GcsBucket(Location bucket, Endpoints endpoints, @Nullable GoogleIdentity identity) {
        super(
                bucket.authority(),
                open(endpoints),
                request -> identity == null ? request : withToken(request, identity));
        this.identity = identity;
        this.publicUrl =
                URI.create(endpoints.forClients().or(endpoints::own).orElse(GOOGLE) + "/" + bucket.authority());
    }

    private GcsBucket(GcsBucket shared, Secret token) {
        super(shared, request -> request.copy(copy -> copy.putHeader("Authorization", "Bearer " + token.value())));
        this.identity = null;
        this.publicUrl = shared.publicUrl;
    }

    public static Bucket withoutCredentials(Location bucket, Optional<StorageEntry.Gcs> entry) {
        return new GcsBucket(bucket, endpointsOf(entry), null);
    }

    public static Bucket connect(Location bucket, Optional<StorageEntry.Gcs> entry, CoreSite site) {
        return new GcsBucket(bucket, endpointsOf(entry), GoogleIdentity.find(bucket, entry, site, loginTransport()));
    }

    private static NetHttpTransport loginTransport() {
        Proxies proxies = Proxies.ofProcess();
        return new NetHttpTransport.Builder()
                .setConnectionFactory(url -> {
                    URI server = URI.create(url.getProtocol() + "://" + url.getAuthority());
                    var connection = (HttpURLConnection)
                            url.openConnection(proxies.select(server).get(0));
                    if (url.getProtocol().equals("http")) {
                        // The JDK cannot send a body again when the proxy asks. In a tunnel, it asks before the body.
                        proxies.authorize(server, connection::setRequestProperty);
                    } else if (proxies.serverFor(server)
                            .flatMap(ProxyServer::login)
                            .isPresent()) {
                        connection.setAuthenticator(proxies.authenticator());
                    }
                    return connection;
                })
                .build();
    }

    /** The entry's endpoints, with Google's where it names none to connect to. */
    public static Endpoints endpointsOf(Optional<StorageEntry.Gcs> entry) {
        Endpoints given = entry.map(StorageEntry.Gcs::endpoints).orElse(Endpoints.DEFAULT);
        return new Endpoints(given.own().or(() -> Optional.of(GOOGLE)), given.forClients());
    }

    @Override
    public UrlSigner signer(UrlTerms terms) {
        if (identity == null) {
            throw StorageErrors.cannotSignAsVended("Google Cloud", "credentialsFile, signingAccount or accessKey");
        }
        return identity.urlSigner(publicUrl, terms);
    }

    @Override
    public Bucket as(VendedCredentials credentials) {
        return new GcsBucket(
                this, credentials.grantAs(VendedCredentials.GoogleToken.class).token());
    }

    private static S3Connections open(Endpoints endpoints) {
        return S3Connections.open(client -> client.region(Region.of(REGION))
                .endpointOverride(endpoints.own().orElse(GOOGLE))
                .forcePathStyle(true)
                .credentialsProvider(AnonymousCredentialsProvider.create()));
    }

    private static SdkHttpRequest withToken(SdkHttpRequest request, GoogleIdentity identity) {
        return request.copy(copy -> identity.requestHeaders().forEach(copy::putHeader));
    }
}
