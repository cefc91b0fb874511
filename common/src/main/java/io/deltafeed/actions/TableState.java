package io.deltafeed.actions;

/** The protocol and metadata in force at a version. */
public record TableState(Protocol protocol, Metadata metadata) {}
