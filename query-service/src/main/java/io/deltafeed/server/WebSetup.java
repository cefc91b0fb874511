package io.deltafeed.server;

import io.deltafeed.server.access.RouteArguments;
import io.deltafeed.server.http.AuditLog;
import io.deltafeed.server.http.ExchangeFilter;
import io.deltafeed.server.monitoring.MonitoringRoutes;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Map;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.context.support.GenericWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.HttpHeadersReturnValueHandler;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.ViewNameMethodReturnValueHandler;

/**
 * Spring MVC, put together by hand. Nothing else on the class path can then join in, and the start needs no scan of
 * annotated configuration, which would be most of its time.
 */
final class WebSetup {
    private WebSetup() {}

    static void register(GenericWebApplicationContext context, Backend backend) {
        backend.routes()
                .forEach(routes -> context.getBeanFactory()
                        .registerSingleton(routes.getClass().getName(), routes));
        context.registerBean(RequestMappingHandlerMapping.class, () -> mapping(backend));
        context.registerBean(RequestMappingHandlerAdapter.class, () -> adapter(backend));
        // It is empty, since every failure must reach ExchangeFilter. Spring would take a store's broken connection for
        // the client's, and end the response as if it were whole.
        context.registerBean(HandlerExceptionResolverComposite.class, HandlerExceptionResolverComposite::new);
        context.registerBean(ServletRegistrationBean.class, () -> dispatcher(context));
        context.registerBean(FilterRegistrationBean.class, () -> exchanges(backend));
    }

    private static RequestMappingHandlerMapping mapping(Backend backend) {
        RequestMappingHandlerMapping mapping = new RequestMappingHandlerMapping();
        mapping.setPathPrefixes(
                Map.of(backend.catalog().config().server().endpoint(), routes -> routes != MonitoringRoutes.class));
        return mapping;
    }

    private static RequestMappingHandlerAdapter adapter(Backend backend) {
        RequestMappingHandlerAdapter adapter = new RequestMappingHandlerAdapter();
        adapter.setArgumentResolvers(List.of(new RouteArguments(backend::catalog)));
        adapter.setInitBinderArgumentResolvers(List.of());
        // Routes write their own responses. Spring returns headers only for OPTIONS.
        adapter.setReturnValueHandlers(
                List.of(new HttpHeadersReturnValueHandler(), new ViewNameMethodReturnValueHandler()));
        return adapter;
    }

    private static ServletRegistrationBean<DispatcherServlet> dispatcher(WebApplicationContext context) {
        DispatcherServlet servlet = new DispatcherServlet(context);
        servlet.setPublishEvents(false);
        ServletRegistrationBean<DispatcherServlet> registration = new ServletRegistrationBean<>(servlet, "/");
        registration.setLoadOnStartup(1);
        return registration;
    }

    private static FilterRegistrationBean<Filter> exchanges(Backend backend) {
        FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>(new ExchangeFilter(
                new AuditLog(backend.meters()), host -> backend.catalog().requireHost(host)));
        filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        return filter;
    }
}
