package io.deltafeed.log;

import io.deltafeed.actions.TableState;

/** A commit, with the protocol and the metadata that are in force at it. */
public record TableVersion(Commit commit, TableState state) {

    public long number() {
        return commit.version();
    }

    public Anchor anchor() {
        return new Anchor(number(), state.metadata().id(), commit.digest());
    }
}
