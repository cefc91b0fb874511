package io.deltafeed.connect;

/** What becomes of NaN and the infinities. Kafka's {@code JsonConverter} writes them as text, and reads that text as 0. */
enum NotFinite {
    STOP,
    NULL,
    SEND
}
