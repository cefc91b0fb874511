package io.deltafeed.server.access;

import io.deltafeed.core.TableName;
import io.deltafeed.server.http.Exchange;
import io.deltafeed.server.login.Login;
import jakarta.servlet.ServletRequest;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;

/**
 * Hands routes their arguments. Asking for a {@link Caller} is what checks the token, and asking for a {@link
 * SharedTable} the grant too, so a route cannot use either and forget the check.
 */
public final class RouteArguments implements HandlerMethodArgumentResolver {
    private static final Set<Class<?>> TYPES = Set.of(Exchange.class, Catalog.class, Caller.class, SharedTable.class);
    private static final String CALLER = Caller.class.getName();

    private final Supplier<Catalog> catalog;

    public RouteArguments(Supplier<Catalog> catalog) {
        this.catalog = catalog;
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return TYPES.contains(parameter.getParameterType());
    }

    @Override
    public Object resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer call,
            NativeWebRequest request,
            @Nullable WebDataBinderFactory binders) {
        ModelAndViewContainer thisCall = Objects.requireNonNull(call);
        thisCall.setRequestHandled(true);
        Exchange exchange = Exchange.of((ServletRequest) request.getNativeRequest());
        Class<?> type = parameter.getParameterType();
        if (type == Exchange.class) {
            return exchange;
        } else if (type == Catalog.class) {
            return catalog.get();
        }
        Caller caller = (Caller) thisCall.getModel().computeIfAbsent(CALLER, name -> authenticate(exchange));
        return type == Caller.class ? caller : table(caller, exchange);
    }

    private Caller authenticate(Exchange exchange) {
        Catalog now = catalog.get();
        Login login = now.logins().of(exchange.header("Authorization"));
        exchange.audit().recipient(login.recipient().name());
        login.tokenName().ifPresent(exchange.audit()::token);
        login.subject().ifPresent(subject -> exchange.audit().subject(subject.value(), subject.sub()));
        return new Caller(login, now);
    }

    private static SharedTable table(Caller caller, Exchange exchange) {
        SharedTable table = caller.table(new TableName(
                exchange.pathVariable("share"), exchange.pathVariable("schema"), exchange.pathVariable("table")));
        exchange.concern(table.config(), table.log());
        return table;
    }
}
