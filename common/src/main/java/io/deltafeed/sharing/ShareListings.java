package io.deltafeed.sharing;

import static io.deltafeed.remote.UrlText.encode;

import io.deltafeed.core.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/** Lists what a profile's token may read. */
public final class ShareListings {
    private static final int MAX_NAMES = 100_000;
    private static final int MAX_PAGES = 10_000;

    private final SharingServer server;

    ShareListings(SharingServer server) {
        this.server = server;
    }

    public List<String> shares() {
        return names("/shares");
    }

    public List<String> schemas(String share) {
        return names("/shares/" + encode(share) + "/schemas");
    }

    public List<String> tables(String share, String schema) {
        return names("/shares/" + encode(share) + "/schemas/" + encode(schema) + "/tables");
    }

    private List<String> names(String path) {
        Set<String> names = new TreeSet<>();
        Paging paging = new Paging();
        for (int pages = 1; paging.hasNext(); pages++) {
            String query =
                    paging.token().map(token -> "?pageToken=" + encode(token)).orElse("");
            server.ask(SharingServer.Call.get(path + query), reply -> {
                JsonNode page = JsonStream.whole(reply.body());
                // Servers leave out an empty list, but any other answer must not pass for one.
                if (!page.path("items").isArray()
                        && (!page.isObject() || page.size() > (page.has("nextPageToken") ? 1 : 0))) {
                    throw new MalformedAnswer("it is no list of names");
                }
                page.path("items").forEach(item -> names.add(nameOf(item)));
                paging.advance(
                        page.path("nextPageToken").stringValue(""),
                        page.path("items").isEmpty());
                return page;
            });
            if (names.size() > MAX_NAMES || pages > MAX_PAGES) {
                throw ErrorCode.LIMIT_EXCEEDED.error("The share's listing has more than " + MAX_NAMES + " names or "
                        + MAX_PAGES + " pages, which is the limit. List the tables that you need under 'tables'.");
            }
        }
        return List.copyOf(names);
    }

    private static String nameOf(JsonNode item) {
        String name = item.path("name").stringValue("");
        if (name.isEmpty() || name.length() > 255) {
            throw new MalformedAnswer("an entry of a list has no name of 1 to 255 characters");
        }
        return name;
    }
}
