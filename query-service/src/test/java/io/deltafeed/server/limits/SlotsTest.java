package io.deltafeed.server.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltafeed.runtime.HeapPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SlotsTest {
    private final List<Runnable> endings = new ArrayList<>();

    @Test
    void aReleaseGrantsWhatFitsAndSkipsThoseWhoLeft() {
        Slots slots = new Slots(2);
        slots.take(endings::add, "a", 2);
        slots.take(endings::add, "b", 2);
        List<CompletableFuture<Boolean>> queued = List.of("b", "c", "c", "c", "c").stream()
                .map(holder -> slots.takeWhenFree(endings::add, holder))
                .toList();

        endings.get(3).run();
        endings.get(0).run();

        assertThat(queued).extracting(CompletableFuture::isDone).containsExactly(false, false, true, true, false);
        endings.forEach(Runnable::run);
        assertThat(slots.used()).isZero();
    }

    @Test
    void largeSnapshotsAreLimitedByTheHeapAndSmallOnesAreNot() {
        RequestMemory memory =
                new RequestMemory(new HeapPlan(HeapPlan.forServing().work(), 0, 100 << 20), 42);
        for (int i = 0; i < 3; i++) {
            memory.allowanceOf(endings::add, "a").addSnapshot(5_000_000);
        }

        assertThatThrownBy(() -> memory.allowanceOf(endings::add, "a").addSnapshot(1_000_000))
                .hasMessageContaining("Too many");
        memory.allowanceOf(endings::add, "a").addSnapshot(9_000);
        memory.allowanceOf(endings::add, "b").addSnapshot(1_000_000);
    }

    @Test
    void requestsOfAllKindsShareOneLimitAndTheCacheMakesRoomForThem() {
        HeapPlan heap = HeapPlan.forServing();
        long heapBytes = Runtime.getRuntime().maxMemory();
        AtomicLong cacheBytes = new AtomicLong();
        heap.sizeCacheWith(cacheBytes::set);
        long fullCacheBytes = cacheBytes.get();
        RequestMemory memory = new RequestMemory(heap, 42);

        long heldBytes = 0;
        while (memory.tryHold(endings::add, RequestMemory.RESPONSE_BYTES)) {
            heldBytes += RequestMemory.RESPONSE_BYTES;
            assertThat(heap.work().capacityBytes() + heldBytes + cacheBytes.get())
                    .isLessThanOrEqualTo(heapBytes * 4 / 5);
        }

        assertThat(heldBytes).isGreaterThan(heapBytes * 2 / 5);
        assertThatThrownBy(() -> memory.allowanceOf(endings::add, "a").addSnapshot(1_000_000))
                .hasMessageContaining("memory");
        endings.forEach(Runnable::run);
        assertThat(cacheBytes).hasValue(fullCacheBytes);
    }
}
