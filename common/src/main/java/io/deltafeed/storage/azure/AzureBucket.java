package io.deltafeed.storage.azure;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.rest.PagedIterable;
import com.azure.core.http.rest.PagedResponse;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobItemProperties;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.ListBlobsOptions;
import io.deltafeed.catalog.Listing;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.cloud.Bucket;
import io.deltafeed.storage.spi.StorageErrors;
import io.deltafeed.storage.spi.UriPaths;
import io.deltafeed.storage.spi.UrlTerms;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A container of Azure Blob Storage or Data Lake Storage. */
public final class AzureBucket implements Bucket {
    private static final HttpHeaderName VERSION = HttpHeaderName.fromString("x-ms-version");
    private static final HttpHeaderName ERROR_CODE = HttpHeaderName.fromString("x-ms-error-code");

    private final AzureAccess access;
    private final Runnable disconnect;
    private final BlobContainerClient container;

    /** Null where each table brings its own signature. That opens its whole folder, so it must never be in a URL. */
    private final @Nullable AzureUrls urls;

    /** @param newIdentity gives the Entra identity anew, with no token cached */
    AzureBucket(
            Location bucket,
            AzureAccess access,
            HttpClient http,
            Runnable disconnect,
            Supplier<TokenCredential> newIdentity) {
        BlobServiceClient service = access.client(http, newIdentity);
        this.access = access;
        this.disconnect = disconnect;
        this.container = service.getBlobContainerClient(access.container());
        this.urls = new AzureUrls(access, container, new DelegationKeys(bucket, access, service, newIdentity));
    }

    private AzureBucket(AzureAccess access, BlobServiceClientBuilder service, Runnable disconnect) {
        this.access = access;
        this.disconnect = disconnect;
        this.container = service.buildClient().getBlobContainerClient(access.container());
        this.urls = null;
    }

    public static Bucket withoutCredentials(AzureAccess access) {
        AzureHttp http = new AzureHttp();
        return new AzureBucket(access, access.anonymous(http), http::close);
    }

    public static Bucket connect(Location bucket, AzureAccess access) {
        AzureHttp http = new AzureHttp();
        try {
            return new AzureBucket(bucket, access, http, http::close, () -> AzureAccess.entraIdentity(bucket, http));
        } catch (RuntimeException e) {
            http.close();
            throw e instanceof IllegalArgumentException
                    ? StorageErrors.noCredentials(bucket, "an accountKey, or an https endpoint for Microsoft Entra", e)
                    : e;
        }
    }

    @Override
    public Page list(Listing asked, @Nullable String pageToken) {
        Location folder = asked.folder();
        String afterName = asked.afterName();
        // OneLake has answered a listing from a name with nothing, which would look like a table without new commits.
        boolean listsWholeFolders = access.oneLake();
        ListBlobsOptions options = new ListBlobsOptions()
                .setPrefix(UriPaths.prefixOf(folder.path()) + (listsWholeFolders ? "" : asked.namePrefix()))
                .setDetails(new BlobListDetails().setRetrieveMetadata(true));
        if (!listsWholeFolders) {
            asked.pageSize().ifPresent(options::setMaxResultsPerPage);
        }
        try {
            // With a hierarchical namespace, only a flat listing takes a whole path to start from.
            PagedIterable<BlobItem> listing = !listsWholeFolders && !afterName.isEmpty()
                    ? container.listBlobs(options.setStartFrom(UriPaths.prefixOf(folder.path()) + afterName), null)
                    : container.listBlobsByHierarchy("/", options, null);
            PagedResponse<BlobItem> page = (pageToken == null
                            ? listing.iterableByPage()
                            : listing.iterableByPage(pageToken))
                    .iterator()
                    .next();
            List<BlobItem> items = page.getValue();
            return new Page(
                    items.stream()
                            .filter(item -> !item.isPrefix() && !isFolder(item.getMetadata()))
                            .map(AzureBucket::item)
                            .toList(),
                    items.stream()
                            .filter(BlobItem::isPrefix)
                            .map(BlobItem::getName)
                            .toList(),
                    page.getContinuationToken());
        } catch (RuntimeException e) {
            throw failure(folder, e);
        }
    }

    private static Item item(BlobItem blob) {
        BlobItemProperties found = blob.getProperties();
        return new Item(
                blob.getName(),
                found.getContentLength(),
                found.getLastModified().toInstant().toEpochMilli(),
                Bucket.tagOf(found.getETag()));
    }

    /** The blob service shows a folder as an empty blob with this mark. */
    private static boolean isFolder(@Nullable Map<String, String> metadata) {
        return metadata != null
                && metadata.entrySet().stream()
                        .anyMatch(entry -> entry.getKey().equalsIgnoreCase("hdi_isfolder")
                                && Boolean.parseBoolean(entry.getValue()));
    }

    @Override
    public Optional<StoredFile> stat(Location file) {
        try {
            BlobProperties found = container.getBlobClient(file.path()).getProperties();
            long modified = found.getLastModified().toInstant().toEpochMilli();
            return isFolder(found.getMetadata())
                    ? Optional.empty()
                    : Optional.of(new StoredFile(file, found.getBlobSize(), modified, Bucket.tagOf(found.getETag())));
        } catch (RuntimeException e) {
            if (e instanceof BlobStorageException answer && answer.getStatusCode() == 404) {
                return Optional.empty();
            }
            throw failure(file, e);
        }
    }

    /** Through the client's pipeline, since its own stream holds blocks of megabytes in memory. */
    @Override
    public @Nullable Body read(Location file, long start, long end) {
        HttpRequest request = new HttpRequest(
                        HttpMethod.GET, container.getBlobContainerUrl() + "/" + UriPaths.encode(file.path()))
                .setHeader(VERSION, container.getServiceVersion().getVersion())
                .setHeader(HttpHeaderName.CONTENT_LENGTH, "0") // The shared key's signer needs one.
                .setHeader(HttpHeaderName.RANGE, Bucket.rangeHeader(start, end));
        HttpResponse response;
        try {
            response = container.getHttpPipeline().sendSync(request, AzureHttp.STREAMING);
        } catch (RuntimeException e) {
            throw failure(file, e);
        }
        int status = response.getStatusCode();
        String length = response.getHeaderValue(HttpHeaderName.CONTENT_LENGTH);
        if (length != null && (status == 206 || (status == 200 && start == 0))) {
            return new Body(
                    response.getBodyAsInputStreamSync(),
                    Long.parseLong(length),
                    Bucket.tagOf(response.getHeaderValue(HttpHeaderName.ETAG)),
                    response::close);
        }
        response.close();
        if (status == 416) {
            return null;
        }
        throw status < 300 ? StorageErrors.transformed(file) : failure(file, response);
    }

    static DeltafeedException failure(Location location, RuntimeException cause) {
        return cause instanceof BlobStorageException answer
                ? failure(location, answer.getResponse())
                : StorageErrors.unreachable(location, cause);
    }

    private static DeltafeedException failure(Location location, HttpResponse answer) {
        String code = Objects.requireNonNullElse(answer.getHeaderValue(ERROR_CODE), "");
        return code.equals("ContainerNotFound")
                ? StorageErrors.noBucket(location)
                : StorageErrors.answered(location, answer.getStatusCode(), code);
    }

    @Override
    public UrlSigner signer(UrlTerms terms) {
        if (urls == null) {
            throw StorageErrors.cannotSignAsVended("Azure", "accountKey");
        }
        return urls.signer(terms);
    }

    @Override
    public Bucket as(VendedCredentials credentials) {
        Secret signature = credentials.grantAs(VendedCredentials.AzureSas.class).token();
        return new AzureBucket(
                access,
                access.anonymous(container.getHttpPipeline().getHttpClient()).sasToken(withOwnVersion(signature)),
                () -> {});
    }

    /**
     * Azure ignores the version header of a request that has a signature. Unless the query names another version, that
     * of the signature decides, and an old one cannot list from a name.
     */
    private String withOwnVersion(Secret signature) {
        return Stream.of(signature.value().replaceFirst("^\\?", "").split("&", -1))
                        .filter(parameter -> !parameter.startsWith("api-version="))
                        .collect(Collectors.joining("&"))
                + "&api-version=" + container.getServiceVersion().getVersion();
    }

    @Override
    public void close() {
        disconnect.run();
    }
}
