package io.deltafeed.log;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Sequence;
import io.deltafeed.runtime.SharedCall;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.StoredFile;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** The files of {@code _delta_log}, version by version. */
final class LogFolder {
    static final String NAME = "_delta_log";

    private static final int VERSION_DIGITS = 20;
    private static final int MAX_HINT_BYTES = 1 << 20;
    private static final Pattern LOG_FILE = Pattern.compile(
            "00\\d{18}\\.(?:(?<commit>json)|checkpoint\\.(?:\\d{10}\\.0(?!0{9})(?<parts>\\d{9})\\.parquet|parquet|[^.]+\\.(?:json|parquet)))");

    private final TableFiles files;
    private final @Nullable SharedCall<RatifiedCommits> catalog;

    /**
     * What the folder holds for one version.
     *
     * @param checkpoints those that have all their parts come first
     */
    record Entry(long version, @Nullable StoredFile commit, List<LogCheckpoint> checkpoints) {}

    /** @param catalog null unless the table is catalog-managed */
    LogFolder(TableFiles files, @Nullable Supplier<RatifiedCommits> catalog) {
        this.files = files;
        this.catalog = catalog == null ? null : new SharedCall<>(catalog);
    }

    Location location() {
        return files.root().child(NAME);
    }

    /** The versions from this one on that have a commit or a part of a checkpoint. Listed as they are pulled. */
    Sequence<Entry> from(long version) {
        Moment moment = Moment.current(this);
        return moment == null ? listAnew(version) : moment.from(version);
    }

    Sequence<Entry> listAnew(long version) {
        if (catalog == null) {
            return listFrom(version);
        }
        RatifiedCommits ratified = catalog.get();
        return new RatifiedEntries(location(), version, ratified, listFrom(version));
    }

    /** Asks for the next commit by name, or asks the catalog, and lists nothing. */
    boolean seemsToEndAt(long version) {
        return catalog != null
                ? catalog.get().latestVersion() == version
                : files.stat(location().child(padded(version + 1) + ".json")).isEmpty();
    }

    private static String padded(long version) {
        return String.format(Locale.ROOT, "%020d", version);
    }

    private Sequence<Entry> listFrom(long version) {
        String before = padded(Math.max(version, 0));
        // Every commit and checkpoint starts with 0, which keeps subfolders such as _sidecars out of the listing.
        return new Entries(files.list(location(), "0", before).map(NamedFile::of));
    }

    /** The version in {@code _last_checkpoint}, or 0. It only shortens a listing, so a bad one does no harm. */
    long checkpointHint() {
        try (InputStream hint = files.open(location().child("_last_checkpoint"), 0, MAX_HINT_BYTES)) {
            return Json.MAPPER.readTree(hint.readAllBytes()).path("version").asLong(0);
        } catch (IOException | JacksonException e) {
            return 0;
        } catch (DeltafeedException e) {
            if (e.code() == ErrorCode.FILE_MISSING) {
                return 0;
            }
            throw e;
        }
    }

    /** @param checkpointParts how many files its checkpoint has, or 0 for a commit */
    private record NamedFile(long version, int checkpointParts, StoredFile file) {
        static @Nullable NamedFile of(StoredFile file) {
            String name = file.location().name();
            Matcher match = LOG_FILE.matcher(name);
            if (!match.matches()) {
                return null;
            }
            String parts = match.group("parts");
            int checkpointParts = match.group("commit") != null ? 0 : parts == null ? 1 : Integer.parseInt(parts);
            return new NamedFile(Long.parseLong(name, 0, VERSION_DIGITS, 10), checkpointParts, file);
        }
    }

    private static final class Entries implements Sequence<Entry> {
        private final Sequence<NamedFile> files;
        private @Nullable NamedFile ahead;

        Entries(Sequence<NamedFile> files) {
            this.files = files;
        }

        @Override
        public @Nullable Entry next() {
            NamedFile file = ahead != null ? ahead : files.next();
            if (file == null) {
                return null;
            }
            long version = file.version();
            Map<Integer, List<StoredFile>> partsByCount = new TreeMap<>();
            List<LogCheckpoint> checkpoints = new ArrayList<>(0);
            // A commit's name sorts after those of its checkpoints.
            for (; file != null && file.version() == version && file.checkpointParts() > 0; file = files.next()) {
                List<StoredFile> parts =
                        partsByCount.computeIfAbsent(file.checkpointParts(), count -> new ArrayList<>());
                parts.add(file.file());
                if (parts.size() == file.checkpointParts()) {
                    partsByCount.remove(parts.size());
                    checkpoints.add(new LogCheckpoint(version, List.copyOf(parts), parts.size()));
                }
            }
            partsByCount.forEach((count, parts) -> checkpoints.add(new LogCheckpoint(version, parts, count)));
            StoredFile commit = file != null && file.version() == version ? file.file() : null;
            ahead = commit == null ? file : null;
            return new Entry(version, commit, checkpoints);
        }

        @Override
        public void close() {
            files.close();
        }
    }
}
