package io.deltafeed.server.tls;

import io.deltafeed.config.TlsConfig;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Threads;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.web.server.ConfigurableWebServerFactory;
import org.springframework.boot.web.server.Ssl;

/** Gives the listener its certificate, and the next one when the files are renewed. */
public final class Certificates implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);
    private static final String BUNDLE = "deltafeed";
    private static final long POLL_SECONDS = 2;

    private final DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Threads.named("tls"));

    /** Fails with {@code INVALID_CONFIGURATION} if the files are of no use. */
    @SuppressWarnings("FutureReturnValueIgnored") // A renewal reports its own failure.
    public Certificates(TlsConfig config, String host) {
        if (config instanceof TlsConfig.PemFiles files) {
            PemText text = PemText.read(files);
            bundles.registerBundle(BUNDLE, text.toBundle());
            timer.scheduleWithFixedDelay(new Renewal(text), POLL_SECONDS, POLL_SECONDS, TimeUnit.SECONDS);
        } else {
            bundles.registerBundle(BUNDLE, SelfSigned.create(host));
        }
    }

    public void secure(ConfigurableWebServerFactory server) {
        server.setSslBundles(bundles);
        server.setSsl(Ssl.forBundle(BUNDLE));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private final class Renewal implements Runnable {
        private PemText lastTried;
        private String lastComplaint = "";

        Renewal(PemText inUse) {
            this.lastTried = inUse;
        }

        @Override
        public void run() {
            try {
                PemText text = PemText.read(lastTried.files());
                if (!text.equals(lastTried)) {
                    lastTried = text;
                    lastComplaint = "";
                    bundles.updateBundle(BUNDLE, text.toBundle());
                    LOG.info("Reloaded the certificate {}", text.files().certificate());
                }
            } catch (RuntimeException e) {
                String complaint = e instanceof DeltafeedException known ? known.getMessage() : e.toString();
                if (!complaint.equals(lastComplaint)) {
                    lastComplaint = complaint;
                    LOG.error("The earlier certificate stays in use. {}", complaint);
                }
            }
        }
    }
}
