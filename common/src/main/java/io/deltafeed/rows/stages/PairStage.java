package io.deltafeed.rows.stages;

import io.deltafeed.rows.DuplicateKeys;
import io.deltafeed.rows.RowPosition;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.pairing.Pairing;
import io.deltafeed.rows.pairing.SortedBlock;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.rows.plan.VersionPlan;
import io.deltafeed.runtime.Shortage;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Collects the images of one version, and then gives its changes key by key. For a version that is not paired, it only
 * checks the keys. Its work outlasts a shortage of memory.
 */
final class PairStage extends Stage {
    final PlannedVersion version;
    private final Pairing pairing;
    private boolean hasAllImages;
    private boolean isShed = true;
    private @Nullable Changes paired;

    /** The place in the version's files up to which they have been read. */
    private double bytesRead;

    private boolean isAwaited;
    private double shareMerged;
    private Stretch given = Stretch.NONE;

    /** @param from the place in the version at which its changes begin */
    PairStage(StreamContext stream, PlannedVersion version, RowPosition from) {
        super(stream);
        this.version = version;
        this.pairing = new Pairing(
                version.plan().order() == VersionPlan.Order.BY_KEY_WITHOUT_COPIES,
                passes(version, from),
                this::foundDuplicate,
                stream.options.spill().withMemory(stream.sizes.sortBytes()),
                stream.account);
    }

    /** After this, {@link #add} meets no shortage. */
    void prepareToAdd() {
        pairing.reserveWriter();
    }

    boolean acceptsImages(Sizes sizes) {
        return isIdle() && !pairing.isCrowded(sizes.sortBytes());
    }

    /** @param isAwaited whether these images come without events, which therefore wait for the sort */
    void add(SortedBlock block, double bytesRead, boolean isAwaited) {
        this.bytesRead = bytesRead;
        this.isAwaited = isAwaited;
        pairing.add(block);
        isShed = false;
    }

    void endImages() {
        hasAllImages = true;
        isAwaited = true;
    }

    boolean hasAllImages() {
        return hasAllImages;
    }

    /**
     * Starts a step if one is due.
     *
     * @param wantsChanges whether the version's changes are next, and there is room for them
     */
    void advance(Sizes sizes, boolean wantsChanges) {
        if (!isIdle() || paired != null || needsNoMerge()) {
            return;
        } else if (pairing.isCrowded(sizes.sortBytes())) {
            isShed = false;
            start(stream.computing(), () -> pairing.makeRoom(sizes.sortBytes()));
        } else if (wantsChanges && hasAllImages && !pairing.isFinished()) {
            isShed = false;
            start(
                    stream.computing(),
                    () -> paired = pairing.next(sizes.batchRows(), sizes.batchBytes(), stream.buffers, memory));
        }
    }

    /** What the last step has given, which may be no change at all. {@link #memory} holds it. */
    @Nullable
    Changes takeChanges() {
        Changes taken = isIdle() ? paired : null;
        if (taken != null) {
            paired = null;
            isAwaited = taken.size() == 0;
            shareMerged = pairing.shareMerged();
            given = new Stretch(given.to(), Math.max(given.to(), pairing.shareGiven()));
        }
        return taken;
    }

    /** That of the changes that were taken last. */
    Stretch given() {
        return given;
    }

    /** How far it has got, while events wait for it. Reading the files counts as one half, and merging as the other. */
    OptionalDouble shareSorted() {
        return isAwaited
                ? OptionalDouble.of(((hasAllImages ? 1 : version.shareOfFiles(bytesRead)) + shareMerged) / 2)
                : OptionalDouble.empty();
    }

    boolean isFinished() {
        return isIdle() && paired == null && (pairing.isFinished() || needsNoMerge());
    }

    /** Each block of keys has been checked by itself. Counted ids come in order, and then that is enough. */
    private boolean needsNoMerge() {
        return hasAllImages && !version.plan().isPaired() && !pairing.blocksOverlap();
    }

    /** Moves what it holds to disk, a step for each call. Returns whether it holds no memory now. */
    boolean shed() {
        if (hasStep() || paired != null) {
            return false;
        }
        if (failure() instanceof Shortage) {
            setFailure(null);
        }
        memory.close();
        if (!isIdle()) {
            // The failure surfaces in its turn, and nothing of this version is wanted after it.
            pairing.close();
            return true;
        } else if (!isShed) {
            start(stream.computing(), () -> isShed = pairing.shed());
            return false;
        }
        return true;
    }

    @Override
    void letGo() {
        pairing.close();
        paired = null;
    }

    private static List<Pairing.Pass> passes(PlannedVersion version, RowPosition from) {
        Predicate<ChangeType> deletes = type -> type == ChangeType.DELETE;
        if (!version.plan().isPaired()) {
            return List.of(new Pairing.Pass(type -> false, 0, 0));
        } else if (version.hasSinglePass()) {
            return List.of(new Pairing.Pass(type -> true, from.group(), from.offset()));
        } else if (from.pass() == RowPosition.Pass.REST) {
            return List.of(new Pairing.Pass(deletes.negate(), from.group(), from.offset()));
        }
        return List.of(
                new Pairing.Pass(deletes, from.group(), from.offset()), new Pairing.Pass(deletes.negate(), 0, 0));
    }

    private void foundDuplicate() {
        if (stream.options.duplicateKeys() == DuplicateKeys.STOP && !version.hasSinglePass()) {
            throw version.duplicateKey();
        }
    }
}
