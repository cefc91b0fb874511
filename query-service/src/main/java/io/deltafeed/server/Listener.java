package io.deltafeed.server;

import io.deltafeed.config.ServerConfig;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.server.http.ConnectionValve;
import io.deltafeed.server.http.JsonErrorValve;
import io.deltafeed.server.tls.Certificates;
import java.net.InetAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.core.StandardHost;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.Shutdown;
import org.springframework.boot.web.server.servlet.context.ServletWebServerApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;

/**
 * Tomcat and the Spring context on it. There is no {@code SpringApplication}: it would read properties from the
 * environment and the working directory, and take over the process's logging.
 */
final class Listener implements AutoCloseable {
    private static final int THREADS_FOR_SMALL_REQUESTS = 200;
    private static final int CONNECTIONS_BESIDES_WAITERS = 8192;
    private static final int THREAD_IDLE_MILLIS = 2000;
    /** Longer than load balancers keep theirs: a request fails if it crosses with the close. */
    private static final int KEEP_ALIVE_MILLIS = 620_000;

    private static final int BACKLOG = 4096;
    private static final int SMALL_BUFFER_BYTES = 2048;

    /** Each full buffer is one call to the kernel, and with Tomcat's 8 KB those calls are a quarter of a response. */
    private static final int WRITE_BUFFER_BYTES = 32 << 10;

    private static final int IDLE_BUFFER_SETS = 64;

    private final ServletWebServerApplicationContext context = new ServletWebServerApplicationContext();
    private final Optional<Certificates> certificates;
    private final int port;

    Listener(ServerConfig config, Backend backend) {
        InetAddress address = resolve(config.host());
        certificates = config.tls().map(tls -> new Certificates(tls, config.host()));
        context.setEnvironment(new AbstractEnvironment() {});
        context.setClassLoader(Listener.class.getClassLoader());

        context.getBeanFactory().registerSingleton("tomcat", tomcat(config, address, backend));
        WebSetup.register(context, backend);
        try {
            context.refresh();
        } catch (RuntimeException e) {
            close();
            throw NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketException cause
                    ? ErrorCode.INVALID_CONFIGURATION.error(
                            "Cannot listen on " + config.host() + ", port " + config.port() + ": " + cause.getMessage()
                                    + ". Set another 'host' or 'port' in the configuration.",
                            e)
                    : e;
        }
        port = Objects.requireNonNull(context.getWebServer()).getPort();
    }

    int port() {
        return port;
    }

    private TomcatServletWebServerFactory tomcat(ServerConfig config, InetAddress address, Backend backend) {
        TomcatServletWebServerFactory tomcat = new TomcatServletWebServerFactory(config.port());
        tomcat.setProtocol(MeteredProtocol.class.getName());
        tomcat.setAddress(address);
        useNoFolders(tomcat);
        tomcat.setShutdown(Shutdown.GRACEFUL);
        certificates.ifPresent(source -> source.secure(tomcat));
        tomcat.addContextCustomizers(
                root -> ((StandardHost) root.getParent()).setErrorReportValveClass(JsonErrorValve.class.getName()));
        tomcat.addContextValves(new ConnectionValve());
        tomcat.addConnectorCustomizers(connector -> {
            MeteredProtocol http = (MeteredProtocol) connector.getProtocolHandler();
            http.drawOn(backend.heap());
            http.setMaxThreads(backend.longRequests() + THREADS_FOR_SMALL_REQUESTS);
            http.setMaxConnections(backend.longPolls().limit() + CONNECTIONS_BESIDES_WAITERS);
            http.setProperty("threadsMaxIdleTime", Integer.toString(THREAD_IDLE_MILLIS));
            http.setAcceptCount(BACKLOG);
            // It also bounds each write, which is what frees the thread of a client that has stopped reading.
            http.setConnectionTimeout((int) config.limits().clientTimeout().toMillis());
            http.setMaxKeepAliveRequests(-1);
            http.setKeepAliveTimeout(KEEP_ALIVE_MILLIS);
            // Each waiting request keeps these buffers.
            http.setMaxHttpResponseHeaderSize(SMALL_BUFFER_BYTES);
            http.setProperty("socket.appReadBufSize", Integer.toString(SMALL_BUFFER_BYTES));
            http.setProperty("socket.appWriteBufSize", Integer.toString(WRITE_BUFFER_BYTES));
            http.setProcessorCache(IDLE_BUFFER_SETS);
        });
        return tomcat;
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw ErrorCode.INVALID_CONFIGURATION.error(
                    "Cannot listen on " + host + ": the name is not known. Set"
                            + " 'host' to an address of this machine, and the name that clients use in 'publicUrl'.",
                    e);
        }
    }

    /** Tomcat would make folders that nothing here uses, and fail where the temporary folder is read-only. */
    private static void useNoFolders(TomcatServletWebServerFactory tomcat) {
        Path existing = Path.of(System.getProperty("java.home"));
        tomcat.setBaseDirectory(existing.toFile());
        tomcat.setDocumentRoot(existing.toFile());
        tomcat.addContextCustomizers(root -> {
            root.setDocBase(null);
            // "modules" is a file, so this folder is never created. Tomcat goes on without it.
            ((StandardContext) root)
                    .setWorkDir(existing.resolve("lib/modules/unused").toString());
        });
    }

    @Override
    public void close() {
        context.close();
        certificates.ifPresent(Certificates::close);
    }
}
