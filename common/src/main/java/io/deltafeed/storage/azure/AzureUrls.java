package io.deltafeed.storage.azure;

import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.UserDelegationKey;
import com.azure.storage.blob.sas.BlobSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.sas.SasProtocol;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** A shared access signature for each blob, made with the account's key or else with a key that Entra delegates. */
record AzureUrls(AzureAccess access, BlobContainerClient container, DelegationKeys keys) {
    /** Signatures and keys start this much early, in case Azure's clock is behind. */
    static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    UrlSigner signer(UrlTerms asked) {
        UserDelegationKey key = access.key().isPresent() ? null : keys.forSigning(asked);
        UrlTerms terms = key == null ? asked : asked.endingBy(DelegationKeys.endOf(key));
        OffsetDateTime start = terms.start().minus(CLOCK_SKEW).atOffset(ZoneOffset.UTC);
        boolean secure = access.publicEndpoint().getScheme().equals("https");
        BlobServiceSasSignatureValues values = new BlobServiceSasSignatureValues(
                        terms.end().atOffset(ZoneOffset.UTC), new BlobSasPermission().setReadPermission(true))
                // An account's expiration policy blocks a signature without a start, and none may start before its key.
                .setStartTime(key != null && key.getSignedStart().isAfter(start) ? key.getSignedStart() : start)
                .setProtocol(secure ? SasProtocol.HTTPS_ONLY : SasProtocol.HTTPS_HTTP);
        String head = access.publicEndpoint() + "/" + access.container() + "/";
        return terms.signer(file -> {
            BlobClient blob = container.getBlobClient(file.path());
            String query = key == null
                    ? blob.generateSas(values)
                    : blob.generateUserDelegationSas(values, key, access.account(), Context.NONE);
            return head + UriPaths.encode(file.path()) + "?" + query;
        });
    }
}
