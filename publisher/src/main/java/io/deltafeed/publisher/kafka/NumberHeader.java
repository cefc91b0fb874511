package io.deltafeed.publisher.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The headers of lines and of row records that hold a number, as decimal text. */
public enum NumberHeader {
    VERSION("deltafeed.version"),
    /** Of a line, within its version. */
    INDEX("deltafeed.index");

    private final String key;

    NumberHeader(String key) {
        this.key = key;
    }

    public Header of(long number) {
        return new RecordHeader(key, Long.toString(number).getBytes(UTF_8));
    }

    /** It is -1 unless the record has this header, with a number. */
    public long in(ConsumerRecord<?, ?> record) {
        Header header = record.headers().lastHeader(key);
        try {
            return header == null || header.value() == null
                    ? -1
                    : Math.max(-1, Long.parseLong(new String(header.value(), UTF_8)));
        } catch (NumberFormatException foreign) {
            return -1;
        }
    }
}
