package io.deltafeed.export;

import io.deltafeed.console.FileErrors;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Feed;
import io.deltafeed.core.Json;
import io.deltafeed.rows.RowCursor;
import io.deltafeed.rows.RowOptions;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Where a job has got to. The file is replaced in one step, so a crash leaves the old position or the new one. */
record PositionFile(Path file) {
    private static final int FIRST_FORMAT = 1;

    /** For a position that has a {@link RowPosition#pass}, which a release that knows only format 1 would ignore. */
    private static final int FORMAT_WITH_PASS = 2;

    private static final int MAX_BYTES = 1 << 20;

    /**
     * A stored format: fields may be added, and none may be renamed.
     *
     * @param order the {@link RowOptions#orderDigest} under which the position was reached
     */
    record Stored(int format, StreamPosition position, Feed feed, List<String> keys, String order) {
        Stored {
            keys = List.copyOf(keys);
            // This refuses a position that no stream has.
            var unused = new RowCursor(position, feed, order);
        }

        RowCursor cursor() {
            return new RowCursor(position, feed, order);
        }
    }

    /** Empty if there is no file yet. */
    Optional<Stored> read() {
        try (InputStream in = Files.newInputStream(file)) {
            JsonNode stored = Json.MAPPER.readTree(in.readNBytes(MAX_BYTES));
            int format = stored.path("format").asInt(0);
            if (format > FORMAT_WITH_PASS) {
                throw ErrorCode.POSITION_UNSAFE.error("The position file " + file + " has format " + format
                        + ", which this release does not know. Upgrade deltafeed.");
            } else if (format < FIRST_FORMAT) {
                throw foreign(stored.isMissingNode() ? "is empty" : "is not one that deltafeed wrote");
            }
            return Optional.of(Json.MAPPER.treeToValue(stored, Stored.class));
        } catch (NoSuchFileException firstRun) {
            return Optional.empty();
        } catch (JacksonException e) {
            throw foreign("is damaged, or not one that deltafeed wrote");
        } catch (IOException e) {
            throw ErrorCode.STORAGE_DENIED.error(
                    "Cannot read the position file " + file + ": " + FileErrors.reason(e) + ".", e);
        }
    }

    void write(RowOptions options, StreamPosition position) {
        RowPosition inVersion = position.inVersion();
        int format = inVersion != null && inVersion.pass() != null ? FORMAT_WITH_PASS : FIRST_FORMAT;
        Stored stored = new Stored(format, position, options.feed(), options.keys(), options.orderDigest());
        try {
            // Through a link, the file that it names is replaced, and the link stays.
            Path target = Files.exists(file) ? file.toRealPath() : file;
            Path draft = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID());
            try {
                Files.writeString(
                        draft,
                        Json.MAPPER.writeValueAsString(stored) + "\n",
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.SYNC);
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw ErrorCode.STORAGE_DENIED.error(
                    "Cannot write the position file " + file + ": " + FileErrors.reason(e) + ".", e);
        }
    }

    private DeltafeedException foreign(String problem) {
        return ErrorCode.POSITION_UNSAFE.error(
                "The position file " + file + " " + problem + ". Name another, or remove it to start again at --from.");
    }
}
