package io.deltafeed.catalog;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.log.DeltaTable;
import io.deltafeed.runtime.Workload;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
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
        while (!answer.isDone()) {
            Optional<DeltafeedException> silence = table.files().silence();
            if (silence.isPresent()) {
                answer.completeExceptionally(silence.get());
            }
            answer.handle((result, failure) -> true)
                    .completeOnTimeout(false, LOOK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            return onFailure.apply(
                    Optional.ofNullable(DeltafeedException.within(e)).orElseThrow(() -> e));
        }
    }
}
