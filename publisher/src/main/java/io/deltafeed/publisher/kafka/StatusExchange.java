package io.deltafeed.publisher.kafka;

import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.Json;
import io.deltafeed.core.Threads;
import io.deltafeed.publisher.status.FeedStatus;
import io.deltafeed.publisher.status.Member;
import io.deltafeed.publisher.status.ProcessStatus;
import io.deltafeed.publisher.status.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the status topic once a second, and writes whatever it lacks of this process's status. So a write that was lost,
 * or overwritten by an earlier owner, is simply made again. No position depends on the topic: it is written outside
 * transactions, and publishing goes on where it is denied.
 */
public final class StatusExchange implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusExchange.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration INTERVAL_AT_FIRST = Duration.ofMillis(100);
    private static final Duration INTERVAL_IF_DENIED = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration FIRST_READING_PATIENCE = Duration.ofSeconds(20);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

    private final Cluster cluster;
    private final ProcessStatus status;
    private final Supplier<@Nullable String> memberId;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
            1, Threads.named("status-exchange"), new ThreadPoolExecutor.DiscardPolicy());

    private final CountDownLatch firstReading = new CountDownLatch(1);
    private final long firstReadingDueNanos = System.nanoTime() + FIRST_READING_PATIENCE.toNanos();

    // These are used by that thread alone.
    private StatusRecords stored = new StatusRecords();
    private @Nullable Producer<String, byte[]> producer;
    private @Nullable Consumer<String, byte[]> consumer;
    private @Nullable String announcedAs;
    private boolean isDenied;

    /** The group as the status last heard of it; null if the topic has had news since. */
    private @Nullable Set<String> heardGroup;

    /** @param memberId gives this process's id in the consumer group, or null while it has none */
    public StatusExchange(Cluster cluster, ProcessStatus status, Supplier<@Nullable String> memberId) {
        this.cluster = cluster;
        this.status = status;
        this.memberId = memberId;
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        exchangeAfter(INTERVAL_AT_FIRST);
    }

    /** Waits until the status has heard all that the topic holds, but only within the first seconds of the process. */
    public void awaitFirstReading() {
        try {
            var unused = firstReading.await(firstReadingDueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stores the last reports of what this process has let go. Close it after the lines and the rows. */
    @Override
    public void close() {
        thread.execute(this::leave);
        thread.shutdown();
        try {
            if (!thread.awaitTermination(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                thread.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // attempt() lets no exception escape.
    private void exchangeAfter(Duration pause) {
        thread.schedule(
                () -> {
                    String ownId = memberId.get();
                    boolean hasFailed = ownId != null && !attempt(() -> exchange(ownId));
                    // A large start waits for the first reading.
                    boolean isUrgent = !hasFailed && firstReading.getCount() > 0;
                    exchangeAfter(isDenied ? INTERVAL_IF_DENIED : isUrgent ? INTERVAL_AT_FIRST : INTERVAL);
                },
                pause.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    private void exchange(String ownId) {
        boolean hasReadAll = readNews();
        // The group is asked after the topic, so a publisher that is in the topic and not in the group has ended.
        Set<String> inGroup = cluster.memberIds();
        if (!inGroup.equals(heardGroup)) {
            status.hear(stored.reports(), stored.running(inGroup));
            heardGroup = inGroup;
        }
        if (hasReadAll) {
            firstReading.countDown();
        }

        Map<String, @Nullable Object> changes = new HashMap<>();
        stored.members().keySet().stream()
                .filter(id -> !inGroup.contains(id))
                .forEach(ended -> changes.put(StatusRecords.keyOfMember(ended), null));
        Member self = status.self();
        if (inGroup.contains(ownId) && !self.equals(stored.members().get(ownId))) {
            announcedAs = ownId;
            changes.put(StatusRecords.keyOfMember(ownId), self);
        }
        status.board().reports().forEach((id, report) -> {
            if (report.saysAnything()) {
                status.board().lastWords().remove(id);
                Report told = status.withTopic(id, report);
                if (!told.equals(stored.reports().get(id))) {
                    changes.put(StatusRecords.keyOf(id), told);
                }
            }
        });
        writeWithLastWords(changes);
        isDenied = false;
    }

    private void leave() {
        Map<String, @Nullable Object> changes = new HashMap<>();
        if (announcedAs != null) {
            changes.put(StatusRecords.keyOfMember(announcedAs), null);
        }
        if (!isDenied) {
            attempt(() -> writeWithLastWords(changes));
        }
        disconnect();
    }

    /** Returns whether it has reached the end of the topic. */
    private boolean readNews() {
        if (consumer == null) {
            TopicInfo topic = ensureTopic();
            stored = new StatusRecords();
            heardGroup = null;
            consumer = cluster.clients().reader();
            consumer.assign(Topics.partitionsOf(topic));
        }
        // Only the last value of each key is worth parsing.
        Map<String, byte @Nullable []> news = new HashMap<>();
        long deadlineNanos = System.nanoTime() + INTERVAL.toNanos();
        boolean isAtEnd;
        do {
            for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
                if (record.key() != null) {
                    news.put(record.key(), record.value());
                }
            }
            isAtEnd = isAtEnd(consumer);
        } while (!isAtEnd && System.nanoTime() - deadlineNanos < 0);
        news.forEach(stored::put);
        heardGroup = news.isEmpty() ? heardGroup : null;
        return isAtEnd;
    }

    private static boolean isAtEnd(Consumer<?, ?> consumer) {
        return consumer.assignment().stream()
                .allMatch(partition -> consumer.currentLag(partition).equals(OptionalLong.of(0)));
    }

    private void writeWithLastWords(Map<String, @Nullable Object> changes) {
        Map<FeedStatus.Id, Report> lastWords = new HashMap<>(status.board().lastWords());
        lastWords.forEach((id, report) -> changes.putIfAbsent(StatusRecords.keyOf(id), report));
        if (changes.isEmpty()) {
            return;
        }
        if (producer == null) {
            ensureTopic();
            producer = cluster.clients().plainProducer();
        }
        List<Future<?>> writes = new ArrayList<>();
        try {
            for (Map.Entry<String, @Nullable Object> change : changes.entrySet()) {
                byte[] value = change.getValue() == null ? null : Json.MAPPER.writeValueAsBytes(change.getValue());
                Future<?> write =
                        producer.send(new ProducerRecord<>(StatusRecords.topicName(cluster), change.getKey(), value));
                if (write.isDone()) {
                    // Each send may wait for an absent broker, so the first that has failed ends the round.
                    write.get();
                }
                writes.add(write);
            }
            for (Future<?> write : writes) {
                write.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw explain(e);
        }
        lastWords.forEach(status.board().lastWords()::remove);
    }

    private TopicInfo ensureTopic() {
        return cluster.topics().ensure(StatusRecords.topicName(cluster), 1, TopicSettings.STATE);
    }

    /** Returns whether the work has succeeded. */
    private boolean attempt(Runnable work) {
        try {
            work.run();
            return true;
        } catch (RuntimeException e) {
            DeltafeedException failure = explain(e);
            LOG.debug("The status topic cannot be used", e);
            if (!failure.isPassing()) {
                if (!isDenied) {
                    LOG.warn(
                            "'deltafeed status' and other publishers will not show why a table stopped. {}",
                            failure.getMessage());
                }
                isDenied = true;
                firstReading.countDown();
                status.hearNothing(failure.getMessage());
            }
            // After an interruption by close(), this is the last thing that the thread does.
            if (!failure.isPassing() || thread.isShutdown()) {
                Thread.interrupted();
                disconnect();
            }
            return false;
        }
    }

    private DeltafeedException explain(Exception failure) {
        return cluster.clients().explain(failure, "use the topic " + StatusRecords.topicName(cluster));
    }

    private void disconnect() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            consumer = null;
        }
    }
}
