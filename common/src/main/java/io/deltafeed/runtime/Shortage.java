package io.deltafeed.runtime;

/** The budget has refused a reservation. Whoever gets this gives back what it holds, and then waits for a credit. */
public final class Shortage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long refusedBytes;
    private final long heldBytes;

    Shortage(long refusedBytes, long heldBytes) {
        super("The memory budget has no room for " + refusedBytes + " bytes", null, false, false);
        this.refusedBytes = refusedBytes;
        this.heldBytes = heldBytes;
    }

    public long refusedBytes() {
        return refusedBytes;
    }

    /** What the account would have held with them. */
    public long neededBytes() {
        return heldBytes + refusedBytes;
    }
}
