package io.deltafeed.storage.cloud;

import io.deltafeed.catalog.Listing;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.UrlSigner;
import io.deltafeed.storage.VendedCredentials;
import io.deltafeed.storage.spi.UrlTerms;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One table's way to its bucket: over the connections that all such tables share, which have no credentials, and
 * with the table's own vended ones on each request. Thread-safe.
 */
public final class VendedBuckets {
    private record View(Bucket shared, VendedCredentials credentials, Bucket bucket) {}

    private final Vending vending;
    private volatile @Nullable View latest;

    public VendedBuckets(Vending vending) {
        this.vending = vending;
    }

    /** Closing the result closes the shared opened. */
    public OpenBucket over(OpenBucket shared) {
        return new OpenBucket(new Renewing(shared.bucket()), shared::close);
    }

    private final class Renewing implements Bucket {
        private final Bucket shared;

        Renewing(Bucket shared) {
            this.shared = shared;
        }

        @Override
        public Page list(Listing listing, @Nullable String pageToken) {
            return call(bucket -> bucket.list(listing, pageToken));
        }

        @Override
        public Optional<StoredFile> stat(Location file) {
            return call(bucket -> bucket.stat(file));
        }

        @Override
        public @Nullable Body read(Location file, long start, long end) {
            return call(bucket -> Optional.ofNullable(bucket.read(file, start, end)))
                    .orElse(null);
        }

        @Override
        public Duration clockLead() {
            return shared.clockLead();
        }

        @Override
        public UrlSigner signer(UrlTerms terms) {
            return as(vending.forSigning(terms)).signer(terms);
        }

        @Override
        public Bucket as(VendedCredentials credentials) {
            View view = latest;
            if (view == null
                    || !view.shared().equals(shared)
                    || !view.credentials().equals(credentials)) {
                view = new View(shared, credentials, shared.as(credentials));
                latest = view;
            }
            return view.bucket();
        }

        /** Credentials can end before their time, when they are revoked or a clock is wrong. */
        private <T> T call(Function<Bucket, T> request) {
            VendedCredentials credentials = vending.current();
            try {
                return request.apply(as(credentials));
            } catch (DeltafeedException e) {
                if (e.code() != ErrorCode.STORAGE_DENIED) {
                    throw e;
                }
                return request.apply(as(vending.inPlaceOf(credentials).orElseThrow(() -> e)));
            }
        }

        @Override
        public void close() {}
    }
}
