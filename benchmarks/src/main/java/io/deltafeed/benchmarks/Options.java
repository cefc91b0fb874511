package io.deltafeed.benchmarks;

/** @param slowPeers whether Spark, delta-rs and the Kernel loop run */
record Options(int repeats, boolean slowPeers) {}
