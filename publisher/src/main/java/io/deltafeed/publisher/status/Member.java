package io.deltafeed.publisher.status;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One running publisher, as it describes itself in the status topic. Its JSON is a stored format, as {@link Report}'s is.
 *
 * @param id differs at each start
 * @param name its host, and its port or process id
 * @param rowsProblem why it publishes no rows of any table
 * @param rejection why it goes on with an earlier configuration than its file has
 * @param restartPending the settings that have changed in its file, and take effect only at its next start
 * @param slowdown why Kafka takes its records slowly
 * @param parts how many lines and rows all publishers should report on; null while finding the tables has left a notice
 */
public record Member(
        String id,
        String name,
        @Nullable Problem rowsProblem,
        @Nullable String rejection,
        List<String> restartPending,
        @Nullable Slowdown slowdown,
        @Nullable Integer parts) {
    /** A record of an earlier release lacks the list. */
    public Member {
        restartPending = List.copyOf(requireNonNullElse(restartPending, List.of()));
    }

    /** Says what waits for a restart, if anything does. */
    public Optional<String> restartNotice() {
        return restartPending.isEmpty()
                ? Optional.empty()
                : Optional.of(name + " keeps its earlier " + String.join(", ", restartPending)
                        + " until it is restarted. The rest of its file is in use.");
    }

    /** Says what holds it back, if anything does. */
    public Optional<String> slowdownNotice() {
        return Optional.ofNullable(slowdown).map(found -> name + ": " + found.code() + ": " + found.message());
    }

    Member withRowsProblem(@Nullable Problem problem) {
        return new Member(id, name, problem, rejection, restartPending, slowdown, parts);
    }
}
