package io.deltafeed.publisher;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltafeed.publisher.status.State;
import io.deltafeed.testkit.S3Server;
import io.deltafeed.testkit.TestLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageOutageTest {
    @TempDir
    Path folder;

    @AutoClose
    Rig rig;

    @BeforeEach
    void create() {
        rig = new Rig(folder);
    }

    private void useS3(String endpoint) {
        rig.storage.add(Map.of(
                "prefix",
                "s3://lake/",
                "endpoint",
                endpoint,
                "region",
                "us-east-1",
                "accessKey",
                S3Server.ACCESS_KEY,
                "secretKey",
                S3Server.SECRET_KEY));
    }

    @Test
    void storageDownIsNamedAndRetried() throws IOException {
        try (S3Server s3 = S3Server.start()) {
            useS3(s3.endpoint().toString());
            TestLog log = rig.create("t");
            rig.publish("t").put("location", s3.upload(log.root(), "t"));
            Publisher running = rig.start();
            rig.awaitState(running, "t", State.CURRENT);

            s3.stop();
            Path commit = log.file(log.append(1));
            s3.put("t/_delta_log/" + commit.getFileName(), Files.readAllBytes(commit));
            assertThat(rig.awaitState(running, "t", State.RETRYING).problem().code())
                    .isEqualTo("STORAGE_UNAVAILABLE");

            s3.resume();
            rig.awaitLines("t", rig.changes("t", 0));
        }
    }

    @Test
    void aStoreThatHangsHoldsUpOnlyItsOwnTables() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 200, InetAddress.getLoopbackAddress())) {
            useS3("http://127.0.0.1:" + silent.getLocalPort());
            for (int i = 0; i < 100; i++) {
                rig.publish("hanging" + i).put("location", "s3://lake/" + i);
            }
            TestLog log = rig.create("local");
            Publisher running = rig.start();
            rig.awaitState(running, "local", State.CURRENT);
            log.append(1);

            rig.awaitLines("local", rig.changes("local", 0));
            // Had it queued behind them, they would all have failed by now.
            assertThat(running.statuses())
                    .filteredOn(status -> status.state() == State.RETRYING)
                    .hasSizeLessThan(50);
        }
    }
}
