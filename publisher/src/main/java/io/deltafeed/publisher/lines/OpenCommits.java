package io.deltafeed.publisher.lines;

import io.deltafeed.core.Sequence;
import io.deltafeed.log.Commit;
import io.deltafeed.log.LogHead;
import org.jspecify.annotations.Nullable;

/** The commits up to a head of the log. One that did not fit into a batch stays in front for the next. */
final class OpenCommits implements AutoCloseable {
    private final Sequence<Commit> commits;
    private final LogHead head;
    private @Nullable Commit front;

    OpenCommits(Sequence<Commit> commits, LogHead head) {
        this.commits = commits;
        this.head = head;
    }

    /** Never for a head without a commit file, which nothing would tell from another table's. */
    boolean endAt(LogHead current) {
        return head.commit() != null && head.equals(current);
    }

    @Nullable
    Commit peek() {
        if (front == null) {
            front = commits.next();
        }
        return front;
    }

    void advance() {
        front = null;
    }

    @Override
    public void close() {
        commits.close();
    }
}
