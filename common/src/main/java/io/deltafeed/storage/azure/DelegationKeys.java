package io.deltafeed.storage.azure;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.models.UserDelegationKey;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.cloud.EarlyRenewal;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The keys with which an Entra identity signs URLs. */
final class DelegationKeys {
    // Azure allows seven days by its own clock.
    private static final Duration LONGEST = Duration.ofDays(7).minusMinutes(15);
    private static final Duration LONGEST_ON_ONE_LAKE = Duration.ofHours(1);
    private static final Duration REUSE = Duration.ofHours(1);

    // A token's end is known here only by this machine's clock.
    private static final Duration TOKEN_MARGIN = Duration.ofMinutes(1);
    private static final String STORAGE_SCOPE = "https://storage.azure.com/.default";

    private final Location bucket;
    private final AzureAccess access;
    private final BlobServiceClient service;
    private final Supplier<TokenCredential> newIdentity;
    private final EarlyRenewal<UserDelegationKey> renewal = new EarlyRenewal<>(DelegationKeys::endOf);
    private volatile @Nullable UserDelegationKey latest;

    DelegationKeys(
            Location bucket, AzureAccess access, BlobServiceClient service, Supplier<TokenCredential> newIdentity) {
        this.bucket = bucket;
        this.access = access;
        this.service = service;
        this.newIdentity = newIdentity;
    }

    static Instant endOf(UserDelegationKey key) {
        return key.getSignedExpiry().toInstant();
    }

    /** On Azure, a key for the whole of these terms. OneLake's keys are too short for that. */
    UserDelegationKey forSigning(UrlTerms terms) {
        UrlTerms needed = access.oneLake()
                ? terms.minimum()
                : terms.endingBy(terms.start().plus(LONGEST).minus(REUSE));
        UserDelegationKey known = latest;
        UserDelegationKey key = known == null || !endOf(known).isAfter(needed.start())
                ? request(needed)
                : renewal.covering(needed, known, () -> request(needed));
        latest = key;
        return key;
    }

    private UserDelegationKey request(UrlTerms needed) {
        Instant start = needed.start().minus(AzureUrls.CLOCK_SKEW);
        try {
            return access.oneLake()
                    ? requestFromOneLake(start)
                    : request(service, start, needed.end().plus(REUSE));
        } catch (RuntimeException e) {
            throw AzureBucket.failure(bucket, e);
        }
    }

    /** There a key may not outlast the token that asks for it, and the client keeps a token until its last minutes. */
    private UserDelegationKey requestFromOneLake(Instant start) {
        AccessToken token = newIdentity.get().getTokenSync(new TokenRequestContext().addScopes(STORAGE_SCOPE));
        UrlTerms validity = new UrlTerms(start, start.plus(LONGEST_ON_ONE_LAKE))
                .endingBy(token.getExpiresAt().toInstant().minus(TOKEN_MARGIN));
        BlobServiceClient withToken =
                access.client(service.getHttpPipeline().getHttpClient(), () -> request -> Mono.just(token));
        return request(withToken, validity.start(), validity.end());
    }

    private static UserDelegationKey request(BlobServiceClient client, Instant start, Instant end) {
        return client.getUserDelegationKey(start.atOffset(ZoneOffset.UTC), end.atOffset(ZoneOffset.UTC));
    }
}
