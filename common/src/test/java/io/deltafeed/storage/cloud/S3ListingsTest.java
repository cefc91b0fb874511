package io.deltafeed.storage.cloud;

import static io.deltafeed.storage.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.S3Entries;
import io.deltafeed.storage.StorageSettings;
import io.deltafeed.storage.StoreContract;
import io.deltafeed.storage.Stores;
import io.deltafeed.storage.TableFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages that no healthy store gives on request. The stores' contracts cover the healthy ones. */
class S3ListingsTest {
    private static final String FILE = """
            <Contents><Key>t/%s</Key><Size>1</Size><LastModified>2024-01-01T00:00:00.000Z</LastModified></Contents>""";

    private final Queue<String> answers = new ConcurrentLinkedQueue<>();
    private final List<Map<String, String>> queries = new CopyOnWriteArrayList<>();

    @AutoClose
    final FakeServer server = new FakeServer() {
        @Override
        protected void handle(HttpExchange call, String body) throws IOException {
            queries.add(parameters(call.getRequestURI().getRawQuery()));
            answer(call, 200, answers.size() > 1 ? answers.remove() : answers.element());
        }
    };

    @AutoClose
    final Stores stores = new Stores(StorageSettings.defaults()
            .withEntries(List.of(S3Entries.at("s3://", server.url(), "access", new Secret("secret")))));

    private final TableFiles files = stores.table(StoreContract.NAME, "s3://lake/t", List.of());

    private static String page(String... parts) {
        return "<ListBucketResult>" + String.join("", parts) + "</ListBucketResult>";
    }

    private List<String> names() {
        return files.list(files.root(), "", "")
                .map(file -> file.location().name())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "<html><body>Please log in.</body></html>",
                "<Error><Code>InternalError</Code></Error>",
                "<ListBucketResult><IsTruncated>false</IsTruncated>",
                "<ListBucketResult><IsTruncated>true</IsTruncated><NextMarker>t/a</NextMarker></ListBucketResult>",
                "<ListBucketResult><Contents><Key>t/a</Key></Contents></ListBucketResult>"
            })
    void whatIsNotAWholePageNeverPassesForAShortOne(String answer) {
        answers.add(answer);

        assertFails(ErrorCode.STORAGE_UNAVAILABLE, this::names).hasMessageContaining("not a whole page");
    }

    @Test
    void aPageThatBreaksOffIsAskedForAgain() {
        answers.addAll(
                List.of("<ListBucketResult>" + FILE.formatted("a"), page(FILE.formatted("a"), FILE.formatted("b"))));

        assertThat(names()).containsExactly("a", "b");
    }

    @Test
    void keysAreDecodedOnlyIfTheServerHasEncodedThem() {
        answers.add(page(
                FILE.formatted("a+%2B"),
                "<EncodingType>url</EncodingType><NextContinuationToken>a&amp;b=</NextContinuationToken>"));
        answers.add(page(FILE.formatted("b+%2B")));

        assertThat(names()).containsExactly("a +", "b+%2B");
        assertThat(queries.get(1)).containsEntry("continuation-token", "a&b=");
    }

    @Test
    void aServerThatTakesTheWishForEventsForAListingIsNotAskedAgain() {
        answers.add(page());

        await().until(() -> files.watch(files.root(), () -> {}).isEmpty());

        assertThat(queries).singleElement().satisfies(query -> assertThat(query).containsKey("events"));
    }
}
