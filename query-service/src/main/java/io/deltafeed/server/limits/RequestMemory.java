package io.deltafeed.server.limits;

import io.deltafeed.runtime.HeapPlan;
import io.deltafeed.server.http.Lifetime;
import io.deltafeed.server.http.Refusal;

/** What the requests under way hold of the {@link HeapPlan}. Each reserves before it allocates, or is refused with 429. */
public final class RequestMemory {

    /** What writing lines or rows holds, besides the buffers of its connection. */
    public static final int RESPONSE_BYTES = 128 << 10;

    /** A commit's entry in a listing, and in the list of a range. */
    private static final int BYTES_PER_COMMIT = 600;

    private static final int SNAPSHOT_FILES_PER_MEGABYTE = 10_000;
    private static final int MAX_SNAPSHOT_MEGABYTES = 12;

    /** Text is held as bytes, in a parser's buffer, as a string, and again as bytes on its way out. */
    private static final int BYTES_HELD_PER_CHARACTER = 8;

    private final HeapPlan heap;
    private final int megabytesPerRecipient;
    private final Slots megabytes;

    /** @param megabytesPerRecipient of snapshots and long texts; all recipients together get twice that */
    public RequestMemory(HeapPlan heap, int megabytesPerRecipient) {
        this.heap = heap;
        this.megabytesPerRecipient = megabytesPerRecipient;
        this.megabytes = new Slots(megabytesPerRecipient);
    }

    /** A snapshot holds some pages of its log, however large that is. */
    public static long snapshotBytes(long files) {
        return Math.min(files / SNAPSHOT_FILES_PER_MEGABYTE, MAX_SNAPSHOT_MEGABYTES) << 20;
    }

    /** Holds the bytes until the lifetime ends, or refuses with 429. */
    public void hold(Lifetime holder, long bytes) {
        if (!tryHold(holder, bytes)) {
            throw Refusal.of(429, "The requests under way take all the memory that there is. Try again in a moment.");
        }
    }

    public boolean tryHold(Lifetime holder, long bytes) {
        boolean isHeld = heap.reserveForRequest(bytes);
        if (isHeld) {
            holder.atEnd(() -> heap.releaseFromRequest(bytes));
        }
        return isHeld;
    }

    public Allowance allowanceOf(Lifetime exchange, String recipient) {
        return new Allowance(exchange, recipient);
    }

    /** The large things that one request holds. They count against its recipient too. */
    public final class Allowance {
        private final Lifetime exchange;
        private final String recipient;
        private long reservedBytes;

        private Allowance(Lifetime exchange, String recipient) {
            this.exchange = exchange;
            this.recipient = recipient;
        }

        public void addSnapshot(long files) {
            add(snapshotBytes(files));
        }

        public void addCommits(long count) {
            add(count * BYTES_PER_COMMIT);
        }

        /** For a body, or the longest line of a response. */
        public void addText(long characters) {
            add(characters * BYTES_HELD_PER_CHARACTER);
        }

        /** A request that wants more than a recipient's share runs alone, rather than never. */
        private void add(long bytes) {
            long more = Math.max(0, Math.min(bytes, ((long) megabytesPerRecipient << 20) - reservedBytes));
            int moreMegabytes = (int) (((reservedBytes + more) >> 20) - (reservedBytes >> 20));
            if (moreMegabytes > 0) {
                megabytes.take(exchange, recipient, moreMegabytes);
            }
            hold(exchange, more);
            reservedBytes += more;
        }
    }
}
