package io.deltafeed.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharedCallTest {
    private final AtomicInteger calls = new AtomicInteger();

    @Test
    void callersThatArriveDuringACallShareTheNext() throws Exception {
        Semaphore answers = new Semaphore(0);
        SharedCall<Integer> shared = new SharedCall<>(() -> {
            int call = calls.incrementAndGet();
            answers.acquireUninterruptibly();
            return call;
        });
        FutureTask<Integer> first = waitingCaller(shared);
        List<FutureTask<Integer>> later =
                Stream.generate(() -> waitingCaller(shared)).limit(8).toList();

        answers.release(100);

        assertThat(first.get()).isEqualTo(1);
        for (FutureTask<Integer> caller : later) {
            assertThat(caller.get()).isEqualTo(2);
        }
        assertThat(shared.get()).isEqualTo(3);
    }

    @Test
    void aFailureIsNotKept() {
        SharedCall<Integer> shared = new SharedCall<>(() -> 1 / calls.getAndIncrement());

        assertThatThrownBy(shared::get).isInstanceOf(ArithmeticException.class);
        assertThat(shared.get()).isEqualTo(1);
    }

    private static FutureTask<Integer> waitingCaller(SharedCall<Integer> shared) {
        FutureTask<Integer> answer = new FutureTask<>(shared::get);
        Thread caller = new Thread(answer);
        caller.start();
        while (caller.getState() == Thread.State.RUNNABLE) {
            Thread.onSpinWait();
        }
        return answer;
    }
}
