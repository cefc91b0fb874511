package io.deltafeed.server.http;

import io.deltafeed.core.Json;
import java.io.IOException;
import java.io.Writer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;

/** Gives the protocol's error body, not Tomcat's page, to requests that Tomcat itself refuses. */
public final class JsonErrorValve extends ErrorReportValve {
    @Override
    protected void report(Request request, Response response, @Nullable Throwable failure) {
        if (response.getStatus() < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
            return;
        }
        try {
            response.setContentType("application/json; charset=utf-8");
            Writer body = response.getReporter();
            if (body != null) {
                body.write(Json.MAPPER.writeValueAsString(
                        HttpFailures.unrouted(response.getStatus()).body()));
                response.finishResponse();
            }
        } catch (IOException clientGone) {
            getContainer().getLogger().debug("An error response was not sent", clientGone);
        }
    }
}
