package io.deltafeed.storage;

import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.models.UserDelegationKey;
import com.azure.storage.blob.sas.BlobSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.sas.SasProtocol;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shared access signature for each blob, made with the account's key or else with a key that Entra delegates. */
final class AzureUrls {
    // Azure allows seven days by its own clock.
    private static final Duration LONGEST_DELEGATION = Duration.ofDays(7).minusMinutes(15);
    private static final Duration KEY_REUSE = Duration.ofHours(1);

    private final Location bucket;
    private final AzureAccess access;
    private final BlobServiceClient service;
    private final BlobContainerClient container;
    private volatile @Nullable UserDelegationKey delegated;

    AzureUrls(Location bucket, AzureAccess access, BlobServiceClient service) {
        this.bucket = bucket;
        this.access = access;
        this.service = service;
        this.container = service.getBlobContainerClient(access.container());
    }

    UrlSigner signer(UrlTerms asked) {
        UserDelegationKey key = access.key().isPresent() ? null : delegationKey(asked);
        UrlTerms terms =
                key == null ? asked : asked.endingBy(key.getSignedExpiry().toInstant());
        boolean secure = access.publicEndpoint().getScheme().equals("https");
        BlobServiceSasSignatureValues values = new BlobServiceSasSignatureValues(
                        terms.end().atOffset(ZoneOffset.UTC), new BlobSasPermission().setReadPermission(true))
                .setProtocol(secure ? SasProtocol.HTTPS_ONLY : SasProtocol.HTTPS_HTTP);
        String head = access.publicEndpoint() + "/" + access.container() + "/";
        return terms.signer(file -> {
            BlobClient blob = container.getBlobClient(file.path());
            String query = key == null ? blob.generateSas(values) : blob.generateUserDelegationSas(values, key);
            return head + UriPaths.encode(file.path()) + "?" + query;
        });
    }

    private UserDelegationKey delegationKey(UrlTerms terms) {
        Instant latest = terms.start().plus(LONGEST_DELEGATION);
        Instant needed = Collections.min(List.of(terms.end(), latest.minus(KEY_REUSE)));
        UserDelegationKey key = delegated;
        if (key == null || key.getSignedExpiry().toInstant().isBefore(needed)) {
            try {
                key = service.getUserDelegationKey(
                        // A little early, in case Azure's clock is behind.
                        terms.start().minusSeconds(300).atOffset(ZoneOffset.UTC),
                        needed.plus(KEY_REUSE).atOffset(ZoneOffset.UTC));
            } catch (RuntimeException e) {
                throw AzureBucket.failure(bucket, e);
            }
            delegated = key;
        }
        return key;
    }
}
