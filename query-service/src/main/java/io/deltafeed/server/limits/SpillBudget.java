package io.deltafeed.server.limits;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.rows.pairing.Spill;
import io.deltafeed.runtime.Memory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Keeps the spill files of all requests within the temporary folder's room, and those of one recipient within half. Thread-safe. */
public final class SpillBudget {
    private final long limitBytes;
    private final Map<String, Long> byRecipient = new HashMap<>();
    private long heldBytes;

    /** @param limitBytes for all files together, even if the disk has more room */
    public SpillBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Gives one stream a spill whose files count against a recipient. */
    public Spill charge(Spill spill, String recipient) {
        return new Spill(spill.memoryBytes(), spill.folder(), new Account(recipient, spill.folder()));
    }

    private final class Account implements Memory {
        private final String recipient;
        private final Path folder;
        private long ownBytes;

        Account(String recipient, Path folder) {
            this.recipient = recipient;
            this.folder = folder;
        }

        @Override
        public void reserve(long bytes) {
            long freeBytes = folder.toFile().getUsableSpace();
            synchronized (SpillBudget.this) {
                long room = Math.min(limitBytes, heldBytes + freeBytes);
                if (ownBytes + bytes <= room / 2 && byRecipient.getOrDefault(recipient, 0L) + bytes > room / 2) {
                    throw ErrorCode.SPILL_SHARE_USED.error(
                            "Your other requests for rows fill your share of the server's disk. Finish or close them, and try again.");
                } else if (ownBytes + bytes > room / 2 || heldBytes + bytes > room) {
                    throw ErrorCode.SPILL_FAILED.error(
                            "A version is too large to sort in memory, and the server has no room for its spill files. The provider can make room in the temporary folder, or raise limits.spillMegabytes.");
                }
                add(bytes);
            }
        }

        @Override
        public void release(long bytes) {
            add(-bytes);
        }

        private void add(long bytes) {
            synchronized (SpillBudget.this) {
                ownBytes += bytes;
                heldBytes += bytes;
                byRecipient.merge(recipient, bytes, Long::sum);
                byRecipient.remove(recipient, 0L);
            }
        }
    }
}
