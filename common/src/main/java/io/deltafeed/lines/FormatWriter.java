package io.deltafeed.lines;

import io.deltafeed.actions.Metadata;
import io.deltafeed.lines.Line.ProtocolLine;

/** What differs between the two formats. Each method writes into an object that is already open. */
interface FormatWriter {
    void protocol(ProtocolLine line, Fields protocol);

    void metadata(Metadata metadata, Fields metaData);

    void file(SignedLine signed, Fields line);
}
