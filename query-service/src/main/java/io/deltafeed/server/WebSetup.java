package io.deltafeed.server;

import io.deltafeed.server.access.RouteArguments;
import io.deltafeed.server.http.AuditLog;
import io.deltafeed.server.http.ExchangeFilter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.contributor.HealthContributorAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.jvm.JvmMetricsAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.converter.ByteArrayHttpMessageConverter;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.http.converter.json.JacksonJsonHttpMessageConverter;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;
import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Spring MVC and Actuator. The parts are named one by one, so that nothing else on the class path joins in. */
@Configuration(proxyBeanMethods = false)
@EnableWebMvc
@ImportAutoConfiguration({
    DispatcherServletAutoConfiguration.class,
    EndpointAutoConfiguration.class,
    WebEndpointAutoConfiguration.class,
    ManagementContextAutoConfiguration.class,
    HealthContributorAutoConfiguration.class,
    HealthContributorRegistryAutoConfiguration.class,
    HealthEndpointAutoConfiguration.class,
    MetricsAutoConfiguration.class,
    JvmMetricsAutoConfiguration.class,
    PrometheusMetricsExportAutoConfiguration.class
})
class WebSetup implements WebMvcConfigurer {
    static final Map<String, Object> PROPERTIES = Map.of(
            "management.endpoints.web.exposure.include", "health,prometheus",
            "management.endpoints.web.discovery.enabled", false,
            "management.metrics.use-global-registry", false,
            "spring.mvc.publish-request-handled-events", false,
            "spring.mvc.servlet.load-on-startup", 1);

    private final Backend backend;

    WebSetup(Backend backend) {
        this.backend = backend;
    }

    @Bean
    FilterRegistrationBean<Filter> exchanges(MeterRegistry meters) {
        backend.measure(meters);
        FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>(new ExchangeFilter(new AuditLog(meters)));
        filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        filter.setOrder(0);
        return filter;
    }

    @Bean
    FilterRegistrationBean<Filter> metricsGuard() {
        FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>((request, response, chain) -> {
            backend.catalog().logins().requireForMetrics(((HttpServletRequest) request).getHeader("Authorization"));
            chain.doFilter(request, response);
        });
        filter.addUrlPatterns("/actuator/prometheus/*");
        filter.setOrder(1);
        return filter;
    }

    @Override
    public void configurePathMatch(PathMatchConfigurer paths) {
        paths.addPathPrefix(backend.catalog().config().server().endpoint(), routes -> true);
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new RouteArguments(backend::catalog));
    }

    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
        converters.disableDefaults();
        converters.addCustomConverter(new ByteArrayHttpMessageConverter());
        converters.addCustomConverter(new JacksonJsonHttpMessageConverter());
    }

    /**
     * Every failure must reach {@link ExchangeFilter}. Spring would take a store's broken connection for the client's,
     * and end the response as if it were whole.
     */
    @Override
    public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
        resolvers.clear();
    }
}
