package io.deltafeed.server.http;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/** Lets a route ask whether its client is still there. A servlet would learn that only by writing. */
public final class ConnectionValve extends ValveBase {
    private static final String ATTRIBUTE = ConnectionValve.class.getName();

    public ConnectionValve() {
        super(true);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        request.setAttribute(ATTRIBUTE, request.getCoyoteRequest());
        getNext().invoke(request, response);
    }

    /** For a request without a body, on its own thread. It does not wait. */
    static boolean isClosed(HttpServletRequest request) {
        if (request.getContentLengthLong() > 0 || request.getHeader("Transfer-Encoding") != null) {
            return false;
        }
        org.apache.coyote.Request connection =
                (org.apache.coyote.Request) requireNonNull(request.getAttribute(ATTRIBUTE));
        // Tomcat reports a failed read as a byte that is available, each time. A pipelined request it reports only
        // once.
        boolean closedOrPipelined = seemsReadable(connection);
        return closedOrPipelined && seemsReadable(connection);
    }

    private static boolean seemsReadable(org.apache.coyote.Request connection) {
        connection.action(ActionCode.AVAILABLE, true);
        return connection.getAvailable() > 0;
    }
}
