package io.deltafeed.rows.stages;

import static java.util.Objects.requireNonNullElse;

import io.deltafeed.rows.EventBatch;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.StreamPosition;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.encode.Stamp;
import io.deltafeed.rows.encode.Stamp.InSnapshot;
import io.deltafeed.rows.pairing.SortedBlock;
import io.deltafeed.rows.plan.Split;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.runtime.Reservation;
import io.deltafeed.runtime.Shortage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Everything between encoding and the sink: versions that are being paired or checked, and the batches that are ready, in order. */
final class EventQueue {
    /** One version is sorted while the one before it is sent. */
    private static final int MAX_PAIRINGS = 2;
    /** So that versions without rows cannot pile up either. */
    private static final int BYTES_PER_BATCH = 256;

    private record Ready(EventBatch batch, long bytes) {}

    private record Held(PlannedVersion version, Changes change, Stretch stretch, Reservation memory) {}

    private final StreamContext stream;

    private final Deque<PairStage> pairings = new ArrayDeque<>();
    private final Deque<Ready> ready = new ArrayDeque<>();
    /** A small version's batches wait until its keys have been checked, so that nothing is sent of one that stops. */
    private final List<Ready> unchecked = new ArrayList<>();

    /** A snapshot's latest event waits until it is known whether it is the last. */
    private @Nullable Held held;

    private ReadingPoint received;
    private boolean awaitsCheck;
    private long uncheckedBytes;
    private long readyBytes;
    private long openBytes;
    private long progress;

    EventQueue(StreamContext stream, StreamPosition start) {
        this.stream = stream;
        this.received = ReadingPoint.at(start);
    }

    /** Where reading goes on if it is begun again. */
    ReadingPoint received() {
        return received;
    }

    /** Grows with all work that no shortage of memory can undo. */
    long progress() {
        return progress;
    }

    boolean accepts(PlannedVersion version, Sizes sizes) {
        PairStage collecting = collecting();
        if (!version.plan().isPaired()) {
            return hasRoom(sizes) && (collecting != null ? collecting.acceptsImages(sizes) : pairings.isEmpty());
        }
        return collecting != null
                ? collecting.acceptsImages(sizes)
                : pairings.size() < (sizes.readsAhead() ? MAX_PAIRINGS : 1);
    }

    void add(PlannedVersion version, Split split, EncodeStage.Encoded encoded) {
        Changes changes = encoded.changes();
        SortedBlock sorted = encoded.sorted();
        if (sorted != null) {
            pairingOf(version).prepareToAdd();
        }
        if (split.isSent()) {
            encoded.memory().close();
            changes.recycle();
        } else if (changes.size() > 0 && version.plan().isSnapshot()) {
            addOfSnapshot(version, changes, encoded.stretch(), encoded.memory());
        } else if (changes.size() > 0 && !version.plan().isPaired()) {
            addReady(version, changes, encoded.stretch(), encoded.memory(), false);
        }
        if (sorted != null) {
            pairingOf(version)
                    .add(sorted, encoded.stretch().to(), version.plan().isPaired() || split.isSent());
        }
        received = split.isSent()
                ? received.withReread(encoded.reached())
                : received.withReceived(version.at(encoded.reached()));
        progress++;
    }

    void endVersion(PlannedVersion version) {
        if (version.plan().isPaired() || collecting() != null) {
            pairingOf(version).endImages();
            collectPaired();
        } else {
            finish(version);
        }
        received = received.withReceived(StreamPosition.after(version.plan().anchor()));
        progress++;
    }

    /** Starts the steps of pairing that are due. Throws a shortage at once, and any other failure in its turn. */
    void advance(Sizes sizes) {
        collectPaired();
        if (uncheckedBytes > sizes.uncheckedBytes()) {
            releaseUnchecked();
        }
        boolean isFirst = true;
        for (PairStage pairing : pairings) {
            RuntimeException failure = pairing.failure();
            if (failure != null && (isFirst || failure instanceof Shortage)) {
                throw failure;
            }
            pairing.advance(sizes, isFirst && hasRoom(sizes));
            isFirst = false;
        }
    }

    /** Moves the pairings' work to disk, some with each call. Returns whether only batches hold memory now. */
    boolean shed() {
        collectPaired();
        releaseUnchecked();
        boolean isShed = true;
        for (PairStage pairing : pairings) {
            isShed &= pairing.shed();
        }
        return isShed;
    }

    /** Whether events are still to come without any more reading. */
    boolean hasVersionToPair() {
        return !pairings.isEmpty() && pairings.element().hasAllImages();
    }

    boolean hasRoom(Sizes sizes) {
        return !hasOpenBatches() || (readyBytes < sizes.readyBytes() && openBytes < sizes.openBytes());
    }

    boolean hasOpenBatches() {
        return openBytes > uncheckedBytes;
    }

    @Nullable
    EventBatch peek() {
        return ready.isEmpty() ? null : ready.element().batch();
    }

    EventBatch remove() {
        Ready first = ready.remove();
        readyBytes -= first.bytes();
        return first.batch();
    }

    @Nullable
    PlannedVersion firstPairedVersion() {
        return pairings.isEmpty() ? null : pairings.element().version;
    }

    /** See {@link RowStream#shareSorted}. */
    OptionalDouble shareSorted() {
        return ready.isEmpty() && !pairings.isEmpty() ? pairings.element().shareSorted() : OptionalDouble.empty();
    }

    /** Lets the batches of the version that is being checked go, and its later ones too. */
    void releaseUnchecked() {
        awaitsCheck = false;
        ready.addAll(unchecked);
        readyBytes += uncheckedBytes;
        unchecked.clear();
        uncheckedBytes = 0;
    }

    /** The batches that are ready stay. */
    void discardUnready() {
        List<Ready> unwanted = List.copyOf(unchecked);
        unchecked.clear();
        uncheckedBytes = 0;
        if (held != null) {
            held.memory().close();
            held = null;
        }
        pairings.forEach(Stage::discard);
        pairings.clear();
        unwanted.forEach(each -> each.batch().close());
    }

    private void collectPaired() {
        PairStage first = pairings.peek();
        if (first == null) {
            return;
        }
        Changes changes = first.takeChanges();
        if (changes != null) {
            progress++;
            if (changes.size() > 0) {
                addReady(first.version, changes, first.given(), first.memory.carve(first.memory.bytes()), false);
            }
            first.memory.close();
        }
        if (first.isFinished()) {
            pairings.remove().discard();
            finish(first.version);
        }
    }

    private void finish(PlannedVersion version) {
        releaseUnchecked();
        releaseHeld(true);
        addReady(version, Changes.NONE, Stretch.NONE, stream.account.newReservation(), false);
    }

    private @Nullable PairStage collecting() {
        PairStage last = pairings.peekLast();
        return last == null || last.hasAllImages() ? null : last;
    }

    private PairStage pairingOf(PlannedVersion version) {
        PairStage pairing = collecting();
        if (pairing == null) {
            StreamPosition start = received.start();
            RowPosition inVersion = version.plan().version() == start.nextVersion() ? start.inVersion() : null;
            pairing = new PairStage(stream, version, requireNonNullElse(inVersion, RowPosition.START));
            pairings.add(pairing);
            awaitsCheck |= version.checksKeys();
        }
        return pairing;
    }

    private void addOfSnapshot(PlannedVersion version, Changes changes, Stretch stretch, Reservation memory) {
        Held last;
        if (changes.size() == 1) {
            last = new Held(version, changes, stretch, memory);
        } else {
            try (Reservation ofLast = stream.account.newReservation()) {
                last = new Held(version, changes.cutLast(ofLast), stretch.end(), ofLast.carve(ofLast.bytes()));
            }
        }
        releaseHeld(false);
        if (!last.change().equals(changes)) {
            addReady(version, changes, stretch.beforeLastOf(changes.size() + 1), memory, false);
        }
        held = last;
    }

    private void releaseHeld(boolean endsSnapshot) {
        if (held != null) {
            addReady(held.version(), held.change(), held.stretch(), held.memory(), endsSnapshot);
            held = null;
        }
    }

    private void addReady(
            PlannedVersion version, Changes changes, Stretch stretch, Reservation memory, boolean endsSnapshot) {
        long bytes = memory.bytes() + BYTES_PER_BATCH;
        VersionPlan plan = version.plan();
        InSnapshot snapshot = endsSnapshot ? InSnapshot.LAST : plan.isSnapshot() ? InSnapshot.YES : InSnapshot.NO;
        EventBatch batch = new EventBatch(
                version,
                changes,
                stretch,
                new Stamp(
                        plan.version(),
                        plan.commitMillis(),
                        stream.options.clock().millis(),
                        snapshot),
                () -> closed(changes, memory, bytes));
        if (awaitsCheck) {
            unchecked.add(new Ready(batch, bytes));
            uncheckedBytes += bytes;
        } else {
            ready.add(new Ready(batch, bytes));
            readyBytes += bytes;
        }
        openBytes += bytes;
    }

    private void closed(Changes changes, Reservation memory, long bytes) {
        synchronized (stream) {
            memory.close();
            changes.recycle();
            openBytes -= bytes;
            stream.changed();
        }
    }
}
