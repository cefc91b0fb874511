package io.deltafeed.server;

import io.deltafeed.runtime.HeapPlan;
import java.nio.channels.SocketChannel;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketWrapperBase;

/** Tomcat's HTTP protocol, whose connections draw on the {@link HeapPlan}. Tomcat makes it by its name. */
public final class MeteredProtocol extends Http11NioProtocol {

    /** Tomcat's buffers for one open request, as measured. */
    private static final int CONNECTION_BYTES = 104 << 10;

    private static final int TLS_BYTES = 72 << 10;

    public MeteredProtocol() {
        super(new Endpoint());
    }

    void drawOn(HeapPlan heap) {
        ((Endpoint) getEndpoint()).heap = heap;
    }

    private static final class Endpoint extends NioEndpoint {
        private volatile HeapPlan heap = HeapPlan.forServing();

        /** A connection that finds no room is closed. Before it comes to that, idle connections are. */
        @Override
        protected boolean setSocketOptions(SocketChannel accepted) {
            if (bytes() > HeapPlan.CROWDED_CONNECTIONS_BYTES) {
                getConnections().forEach(this::closeIfIdle);
            }
            if (heap.setConnectionBytes(bytes())) {
                return super.setSocketOptions(accepted);
            }
            destroySocket(accepted);
            return false;
        }

        @Override
        protected long countDownConnection() {
            long left = super.countDownConnection();
            heap.setConnectionBytes(bytes());
            return left;
        }

        /** A thread that works on a connection holds its lock. */
        private void closeIfIdle(SocketWrapperBase<?> open) {
            if (open.getLock().tryLock()) {
                try {
                    if (open.getCurrentProcessor() == null && open.getReadTimeout() == getKeepAliveTimeout()) {
                        open.close();
                    }
                } finally {
                    open.getLock().unlock();
                }
            }
        }

        private long bytes() {
            return getConnectionCount() * (CONNECTION_BYTES + (isSSLEnabled() ? TLS_BYTES : 0));
        }
    }
}
