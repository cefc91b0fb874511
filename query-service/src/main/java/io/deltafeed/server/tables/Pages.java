package io.deltafeed.server.tables;

import io.deltafeed.config.ServerConfig;
import io.deltafeed.core.Sequence;
import io.deltafeed.lines.Line;
import io.deltafeed.server.access.Catalog;
import io.deltafeed.server.access.Permission;
import io.deltafeed.server.access.SharedTable;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Parameters;
import io.deltafeed.server.limits.RequestMemory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Answers any {@link FileQuery}, whole or one page of it. A request is paged if it has a page size or a token. */
record Pages(
        Catalog catalog,
        SharedTable table,
        Permission permission,
        ClientHeaders client,
        Exchange exchange,
        RequestMemory.Allowance memory) {
    static final String PAGE_TOKEN = "pageToken";

    <B> void send(FileQuery<B> query, Parameters parameters) throws IOException {
        ServerConfig.Queries settings = catalog.config().server().queries();
        String token = parameters.text(PAGE_TOKEN);
        Long asked = parameters.number("maxFiles", 1);
        boolean paged = token != null || asked != null;
        long maxFiles =
                !paged ? Long.MAX_VALUE : Math.min(asked == null ? Long.MAX_VALUE : asked, settings.maxFilesPerPage());
        String scope = String.join("\n", table.tokenScope(), client.tokenScope(), query.tokenScope());

        Answer<B> answer = query.answer(
                token == null ? null : catalog.tokens().open(PAGE_TOKEN, scope, token, query.bookmarkType()), maxFiles);
        exchange.audit().versions(answer.firstVersion(), answer.lastVersion());
        memory.addText(Math.max(answer.longestLineChars(), TableHead.longestLineChars(answer.head())));

        LineResponse response = LineResponse.withFiles(exchange, table, client, answer.firstVersion(), answer.format());
        try {
            B next = write(answer, maxFiles, response);
            if (paged || client.wantsEndStreamAction() || answer.refreshToken() != null) {
                response.endStream(
                        answer.refreshToken(),
                        next == null
                                ? null
                                : catalog.tokens().issue(PAGE_TOKEN, scope, next, settings.pageTokenLifetime()));
            }
            response.finish();
        } catch (RuntimeException failure) {
            response.interrupt(failure);
            throw failure;
        }
    }

    /** Returns the bookmark of the first file that did not fit, if there is one. Only files count. */
    private <B> @Nullable B write(Answer<B> answer, long maxFiles, LineResponse response) throws IOException {
        Page<B> page = new Page<>(answer.lines().get(), maxFiles);
        response.write(
                Sequence.<Line>from(page::nextLine, page.entries::close).after(answer.head()), permission::require);
        return page.next;
    }

    private static final class Page<B> {
        private final Sequence<Answer.Entry<B>> entries;
        private long filesLeft;
        private @Nullable B next;

        Page(Sequence<Answer.Entry<B>> entries, long maxFiles) {
            this.entries = entries;
            this.filesLeft = maxFiles;
        }

        @Nullable
        Line nextLine() {
            Answer.Entry<B> entry = entries.next();
            if (entry != null && entry.line() instanceof Line.FileLine && filesLeft-- == 0) {
                next = entry.bookmark();
                return null;
            }
            return entry == null ? null : entry.line();
        }
    }
}
