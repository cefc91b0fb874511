package io.deltafeed.catalog;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.runtime.Machine;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A command's question about one table. Tables are asked side by side, each within the slots of its own store, and a
 * store that has gone silent is not waited for.
 */
public final class Inquiry<T> {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

    private final DeltaTable table;
    private final CompletableFuture<T> answer;

    /** Returns at once. */
    public Inquiry(DeltaTable table, Supplier<T> question) {
        this.table = table;
        this.answer = CompletableFuture.supplyAsync(question, table.lane().blocking(Workload.SMALL));
    }

    /** Waits for the answer. A failure with a known cause, or a silent store, goes to {@code onFailure}. */
    public T answerOr(Function<DeltafeedException, T> onFailure) {
        Machine.Alarm atClose = table.lane().atClose(answer::completeExceptionally);
        while (!answer.isDone()) {
            Optional<DeltafeedException> silence = table.dataFiles().silence();
            if (silence.isPresent()) {
                answer.completeExceptionally(silence.get());
            }
            CompletableFuture<Boolean> pause = answer.handle((result, failure) -> true);
            Machine.Alarm alarm = table.lane().after(LOOK_INTERVAL, () -> pause.complete(false));
            pause.join();
            alarm.cancel();
        }
        atClose.cancel();
        try {
            return answer.join();
        } catch (CompletionException e) {
            return onFailure.apply(
                    Optional.ofNullable(DeltafeedException.within(e)).orElseThrow(() -> e));
        }
    }
}
