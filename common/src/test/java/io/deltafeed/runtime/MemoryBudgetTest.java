package io.deltafeed.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(3200);
    private final List<String> credited = new ArrayList<>();

    @Test
    void aRefusalSaysWhatWouldHaveBeenNeededAndHoldsNothingMore() {
        Reservation held = hold(2000);

        assertThatThrownBy(() -> held.reserve(801))
                .isInstanceOfSatisfying(
                        Shortage.class, e -> assertThat(e.neededBytes()).isEqualTo(2801));
        assertThat(budget.usedBytes()).isEqualTo(2000);
    }

    @Test
    void creditsComeInTheOrderOfAskingAndNobodyLargeOvertakes() {
        Reservation held = hold(2000);
        MemoryBudget.Account first = ask("first", 2500);
        ask("second", 400);

        assertThatThrownBy(() -> hold(400)).isInstanceOf(Shortage.class);
        assertThat(credited).isEmpty();
        held.close();
        assertThat(credited).containsExactly("first");
        // Within its credit it cannot be refused, although another waits.
        try (Reservation withinCredit = first.newReservation()) {
            withinCredit.reserve(2500);
        }
        first.dropCredit();
        assertThat(credited).containsExactly("first", "second");
    }

    @Test
    void smallAccountsPassALargeOneThatWaitsButCannotStarveIt() {
        Reservation held = hold(2800);
        ask("large", Long.MAX_VALUE / 2);
        IntStream.range(0, 4).forEach(i -> hold(100));

        assertThatThrownBy(() -> hold(100)).isInstanceOf(Shortage.class);
        held.close();
        assertThat(credited).containsExactly("large");
        assertThat(budget.usedBytes()).isEqualTo(budget.capacityBytes());
    }

    @Test
    void aStuckHolderHoldsUpOnlyThoseThatCannotFitBesideIt() {
        Reservation stuck = hold(1000);
        ask("needs all", 2800);
        MemoryBudget.Account modest = ask("can do with less", 1500, 2800);

        lookAtSecond(1);
        assertThat(credited).isEmpty();
        lookAtSecond(2);
        assertThat(credited).containsExactly("can do with less");
        assertThat(budget.usedBytes()).isEqualTo(budget.largestCreditBytes());
        assertThat(modest.hasLargestCredit()).isFalse();

        stuck.close();
        ask("later", 200);
        modest.dropCredit();
        assertThat(credited).containsExactly("can do with less", "needs all");
    }

    @Test
    void aHolderThatWorksIsNotStuck() {
        Reservation working = hold(1000);
        ask("needs all", 2800);
        ask("second", 200);

        for (int second = 1; second < 5; second++) {
            lookAtSecond(second);
            working.release(1);
        }
        assertThat(credited).isEmpty();
    }

    private void lookAtSecond(int second) {
        budget.lookForStuckHolders(second * 1_000_000_000L);
    }

    private Reservation hold(long bytes) {
        Reservation reservation = budget.newAccount().newReservation();
        reservation.reserve(bytes);
        return reservation;
    }

    private MemoryBudget.Account ask(String name, long bytes) {
        return ask(name, bytes, bytes);
    }

    private MemoryBudget.Account ask(String name, long leastBytes, long wantedBytes) {
        MemoryBudget.Account account = budget.newAccount();
        account.askForCredit(leastBytes, wantedBytes, () -> credited.add(name));
        return account;
    }
}
