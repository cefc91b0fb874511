package io.deltafeed.publisher;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.publisher.rows.RowPublisher;
import io.deltafeed.publisher.status.StatusServer;
import org.jspecify.annotations.Nullable;

/** A process is ready when it can take its share of both lines and rows. */
record ProcessHealth(StatusServer.Health lines, RowPublisher rows) implements StatusServer.Health {
    @Override
    public boolean isLive() {
        return lines.isLive();
    }

    @Override
    public @Nullable String obstacle() {
        String ofLines = lines.obstacle();
        DeltafeedException ofRows = rows.failure();
        return ofLines == null && ofRows != null ? ofRows.getMessage() : ofLines;
    }
}
