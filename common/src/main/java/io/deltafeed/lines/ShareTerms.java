package io.deltafeed.lines;

import io.deltafeed.policy.PolicyConfig;
import java.util.List;

/** What one share offers of a table. A table's configuration says so. */
public interface ShareTerms {

    boolean historyShared();

    /** Nothing earlier is given out. */
    long startVersion();

    PolicyConfig policy();

    /** The access modes that the Delta Sharing protocol knows, as it spells them. */
    List<String> protocolAccessModes();
}
