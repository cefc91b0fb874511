package io.deltafeed.server.access;

import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.http.Refusal;
import io.deltafeed.server.login.Login;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Whether a response may go on. It can last for hours, and a reload may share less than was shared at its start. */
public final class Permission {
    private final Supplier<Catalog> current;
    private final SharedTable table;
    private final Consumer<SharedTable> requireMode;
    private final Exchange exchange;
    private final Login login;
    private Catalog checked;

    /** @param requireMode refuses a table that lacks the access mode of the response */
    public Permission(
            Supplier<Catalog> current,
            Caller caller,
            SharedTable table,
            Consumer<SharedTable> requireMode,
            Exchange exchange) {
        this.current = current;
        this.table = table;
        this.requireMode = requireMode;
        this.exchange = exchange;
        this.login = caller.login();
        this.checked = caller.catalog();
    }

    /** It costs nothing unless the configuration or its tables have changed. */
    public void require() {
        Catalog catalog = current.get();
        if (catalog.equals(checked)) {
            return;
        }
        SharedTable now = new Caller(catalog.logins().again(login, exchange.header("Authorization")), catalog)
                .table(table.name());
        requireMode.accept(now);
        if (!now.tokenScope().equals(table.tokenScope())
                || !now.config().policy().equals(table.config().policy())) {
            throw Refusal.of(503, table.name() + ": What is shared of it has just changed. Ask again.");
        }
        checked = catalog;
    }
}
