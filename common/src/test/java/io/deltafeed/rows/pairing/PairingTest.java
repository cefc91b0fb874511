package io.deltafeed.rows.pairing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.rows.encode.Buffers;
import io.deltafeed.rows.encode.Changes;
import io.deltafeed.rows.plan.ChangeType;
import io.deltafeed.runtime.MemoryBudget;
import io.deltafeed.runtime.Reservation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PairingTest {
    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void twoPassesGiveTheChangesOfOneWithTheDeletesFirstHoweverOftenMemoryIsShed(long seed) {
        Predicate<ChangeType> deletes = type -> type == ChangeType.DELETE;
        List<String> expected = changes(seed, List.of(new Pairing.Pass(type -> true, 0, 0)), false);
        expected.sort(Comparator.comparing(change -> !change.startsWith("DELETE")));

        assertThat(changes(
                        seed, List.of(new Pairing.Pass(deletes, 0, 0), new Pairing.Pass(deletes.negate(), 0, 0)), true))
                .isNotEmpty()
                .isEqualTo(expected);
    }

    private List<String> changes(long seed, List<Pairing.Pass> passes, boolean sheds) {
        Random random = new Random(seed);
        MemoryBudget budget = new MemoryBudget(64 << 20);
        MemoryBudget.Account account = budget.newAccount();
        long sortBytes = 1L << random.nextInt(9, 18);
        List<String> changes = new ArrayList<>();
        try (Pairing pairing = new Pairing(seed % 2 == 0, passes, () -> {}, new Spill(sortBytes, folder), account)) {
            for (int block = 0; block < 30; block++) {
                makeRoom(pairing, sortBytes);
                pairing.add(new SortedBlock(
                        Stream.generate(() -> image(random)).limit(20).sorted().toList(),
                        Changes.NONE,
                        reserved(account)));
            }
            while (!pairing.isFinished()) {
                makeRoom(pairing, sheds && random.nextInt(9) == 0 ? 0 : sortBytes);
                try (Reservation memory = account.newReservation()) {
                    Changes batch = pairing.next(1 + random.nextInt(8), 1000, new Buffers(1000, memory), memory);
                    for (int i = 0; i < batch.size(); i++) {
                        changes.add(batch.type(i) + " "
                                + new String(batch.bytes(), batch.keyStart(i), batch.end(i) - batch.keyStart(i), UTF_8)
                                + " " + batch.group(i) + " " + batch.offset(i));
                    }
                }
                for (boolean isShed = !sheds || random.nextInt(4) > 0; !isShed; ) {
                    isShed = pairing.shed();
                }
            }
        }
        assertThat(budget.usedBytes()).isZero();
        return changes;
    }

    private static void makeRoom(Pairing pairing, long sortBytes) {
        while (pairing.isCrowded(sortBytes)) {
            pairing.makeRoom(sortBytes);
        }
    }

    private static Reservation reserved(MemoryBudget.Account account) {
        Reservation memory = account.newReservation();
        memory.reserve(1000);
        return memory;
    }

    private static Image image(Random random) {
        byte[] bytes = (random.nextInt(400) + "=" + random.nextInt(2)).getBytes(UTF_8);
        return new Image(bytes, 0, bytes.length - 1, bytes.length, random.nextBoolean());
    }
}
