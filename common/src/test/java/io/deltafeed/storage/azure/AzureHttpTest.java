package io.deltafeed.storage.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpClient;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class AzureHttpTest {
    @Test
    void entrasOwnLibraryGetsItsTokenThroughIt() throws IOException {
        List<String> forms = new CopyOnWriteArrayList<>();
        HttpServer entra = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        entra.createContext("/tenant/oauth2/v2.0/token", exchange -> {
            try (exchange) {
                forms.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write("{\"access_token\": \"issued\", \"expires_in\": 3600}".getBytes(UTF_8));
            }
        });
        entra.start();
        String address = "://127.0.0.1:" + entra.getAddress().getPort();
        try (AzureHttp http = new AzureHttp()) {
            HttpClient plain = request ->
                    http.send(request.setUrl("http" + address + request.getUrl().getFile()));
            TokenCredential identity = new ClientSecretCredentialBuilder()
                    .httpClient(plain)
                    .authorityHost("https" + address)
                    .disableInstanceDiscovery()
                    .tenantId("tenant")
                    .clientId("client")
                    .clientSecret("a+secret")
                    .build();

            AccessToken token = identity.getToken(new TokenRequestContext().addScopes("storage/.default"))
                    .block();

            assertThat(token.getToken()).isEqualTo("issued");
            assertThat(forms).singleElement().asString().contains("client_secret=a%2Bsecret");
        } finally {
            entra.stop(0);
        }
    }
}
