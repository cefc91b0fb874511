package io.deltafeed.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltafeed.actions.FileAction;
import io.deltafeed.core.Secret;
import io.deltafeed.core.Sequence;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The files that an answer gives for one version. A server promises no order, so they are sorted by a hash of their ids, which
 * takes less memory than the ids. Positions rest on that order. Immutable.
 */
final class FileList {
    /** The kind of a deletion vector's entry, which has a URL and no action. */
    private static final int VECTOR = -1;

    private static final Comparator<Entry> BY_ID =
            Comparator.comparingLong(Entry::idHigh).thenComparingLong(Entry::idLow);
    private static final Comparator<Entry> ORDER =
            BY_ID.thenComparingInt(Entry::kind).thenComparingLong(Entry::variant);

    /** The store has the URL at the offset, and the action right behind it. */
    private record Entry(long idHigh, long idLow, int kind, long variant, long offset, int urlBytes, int actionBytes) {
        static Entry named(String name, int kind, long variant, long offset, int urlBytes, int actionBytes) {
            ByteBuffer hash = ByteBuffer.wrap(DigestUtils.sha256(name));
            return new Entry(hash.getLong(), hash.getLong(), kind, variant, offset, urlBytes, actionBytes);
        }
    }

    private final LineStore store;
    private final List<Entry> entries;
    private final List<Entry> files;
    private final OptionalLong timestampMillis;
    private final boolean lacksPartitionValues;

    private FileList(Builder built) {
        this.store = built.store;
        this.entries = new ArrayList<>(built.entries.size());
        built.entries.sort(ORDER);
        // A page that was cut and asked for again gives some files twice.
        built.entries.stream()
                .filter(entry -> entries.isEmpty() || ORDER.compare(entries.get(entries.size() - 1), entry) != 0)
                .forEachOrdered(entries::add);
        // Where a version has change files, they alone are its changes.
        this.files = entries.stream()
                .filter(entry ->
                        built.hasChangeFiles ? entry.kind() == FileLine.Kind.CDC.number : entry.kind() != VECTOR)
                .toList();
        this.timestampMillis = built.timestampMillis;
        this.lacksPartitionValues = built.lacksPartitionValues && !built.hasChangeFiles;
    }

    long count() {
        return files.size();
    }

    /** Empty for a version without files. */
    OptionalLong timestampMillis() {
        return timestampMillis;
    }

    boolean lacksPartitionValues() {
        return lacksPartitionValues;
    }

    long actionBytes() {
        return files.stream().mapToLong(Entry::actionBytes).sum();
    }

    Sequence<FileAction> actions() {
        return Sequence.<Entry>of(files)
                .map(entry -> FileLine.decode(store.get(entry.offset() + entry.urlBytes(), entry.actionBytes())));
    }

    /** Empty unless the list has a file or a deletion vector of that name. */
    Optional<Secret> urlOf(String name) {
        int index = Collections.binarySearch(entries, Entry.named(name, VECTOR, 0, 0, 0, 0), BY_ID);
        return Optional.ofNullable(index < 0 ? null : entries.get(index))
                .map(entry -> new Secret(new String(store.get(entry.offset(), entry.urlBytes()), UTF_8)));
    }

    /** 32 hex digits, which stand for the files' ids, their kinds and their deletion vectors. */
    String digest() {
        MessageDigest digest = DigestUtils.getSha256Digest();
        ByteBuffer one = ByteBuffer.allocate(4 * Long.BYTES);
        files.forEach(file -> digest.update(one.clear()
                .putLong(file.idHigh())
                .putLong(file.idLow())
                .putLong(file.kind())
                .putLong(file.variant())
                .flip()));
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    /** Takes one version's lines, in any order. */
    static final class Builder {
        private final LineStore store;
        private final List<Entry> entries = new ArrayList<>();
        private OptionalLong timestampMillis = OptionalLong.empty();
        private boolean hasChangeFiles;
        private boolean lacksPartitionValues;

        Builder(LineStore store) {
            this.store = store;
        }

        void add(FileLine line) {
            long variant = line.variant().isEmpty()
                    ? 0
                    : ByteBuffer.wrap(DigestUtils.sha256(line.variant())).getLong();
            add(line.data(), line.kind().number, variant, line.action());
            line.vector().ifPresent(vector -> add(vector, VECTOR, 0, ""));
            timestampMillis = LongStream.concat(timestampMillis.stream(), line.timestampMillis().stream())
                    .max();
            hasChangeFiles |= line.kind() == FileLine.Kind.CDC;
            lacksPartitionValues |= line.lacksPartitionValues();
        }

        FileList build() {
            return new FileList(this);
        }

        private void add(FileLine.Link link, int kind, long variant, String action) {
            byte[] url = link.url().value().getBytes(UTF_8);
            byte[] json = action.getBytes(UTF_8);
            long offset = store.add(url);
            store.add(json);
            entries.add(Entry.named(link.name(), kind, variant, offset, url.length, json.length));
        }
    }
}
