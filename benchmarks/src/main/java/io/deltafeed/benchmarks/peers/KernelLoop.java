package io.deltafeed.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.kernel.CommitActions;
import io.delta.kernel.CommitRange;
import io.delta.kernel.CommitRangeBuilder.CommitBoundary;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.DeltaLogActionUtils.DeltaAction;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.utils.CloseableIterator;
import io.deltafeed.testkit.MinioServer;
import io.deltafeed.testkit.S3Server;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;
import software.amazon.awssdk.services.s3.presigner.model.PresignedGetObjectRequest;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The file lines of {@code /changes} from Kernel's changes API and the SDK's presigner, as their manuals use them.
 * Arguments: the S3 endpoint, the table's key, the file to write. It prints the seconds that the loop took.
 */
public final class KernelLoop {
    private final S3Presigner presigner;
    private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    private final String tableKey;

    private KernelLoop(S3Presigner presigner, String tableKey) throws NoSuchAlgorithmException {
        this.presigner = presigner;
        this.tableKey = tableKey;
    }

    public static void main(String[] args) throws Exception {
        Engine engine = DefaultEngine.create(hadoop(args[0]));
        try (S3Presigner presigner = presigner(args[0]);
                Writer out = Files.newBufferedWriter(Path.of(args[2]))) {
            long start = System.nanoTime();
            new KernelLoop(presigner, args[1]).run(engine, out);
            System.out.println((System.nanoTime() - start) / 1e9);
        }
    }

    private void run(Engine engine, Writer out) throws Exception {
        String location = "s3a://" + S3Server.BUCKET + "/" + tableKey;
        CommitRange range = TableManager.loadCommitRange(location, CommitBoundary.atVersion(0))
                .build(engine);
        try (CloseableIterator<CommitActions> commits = range.getCommitActions(engine, Set.of(DeltaAction.ADD))) {
            while (commits.hasNext()) {
                try (CommitActions commit = commits.next()) {
                    write(commit, out);
                }
            }
        }
    }

    private void write(CommitActions commit, Writer out) throws IOException {
        for (ColumnarBatch batch : commit.getActions().toInMemoryList()) {
            int add = batch.getSchema().indexOf("add");
            for (Row row : batch.getRows().toInMemoryList()) {
                if (!row.isNullAt(add)) {
                    out.append(line(commit, new AddFile(row.getStruct(add)))).append('\n');
                }
            }
        }
    }

    private String line(CommitActions commit, AddFile add) {
        PresignedGetObjectRequest signed =
                presigner.presignGetObject(terms -> terms.signatureDuration(Duration.ofHours(1))
                        .getObjectRequest(get -> get.bucket(S3Server.BUCKET).key(tableKey + "/" + add.getPath())));
        ObjectNode line = JsonMapper.shared().createObjectNode();
        line.putObject("file")
                .put("id", HexFormat.of().formatHex(sha256.digest(add.getPath().getBytes(UTF_8))))
                .put("version", commit.getVersion())
                .put("timestamp", commit.getTimestamp())
                .put("expirationTimestamp", signed.expiration().toEpochMilli())
                .putObject("deltaSingleAction")
                .putObject("add")
                .put("path", signed.url().toString())
                .set("partitionValues", line.objectNode())
                .put("size", add.getSize())
                .put("dataChange", add.getDataChange())
                .put("modificationTime", add.getModificationTime())
                .put("stats", add.getStatsJson().orElseThrow());
        return line.toString();
    }

    private static Configuration hadoop(String endpoint) {
        Configuration hadoop = new Configuration();
        hadoop.set("fs.s3a.endpoint", endpoint);
        hadoop.set("fs.s3a.endpoint.region", MinioServer.REGION);
        hadoop.set("fs.s3a.path.style.access", "true");
        hadoop.set("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
        hadoop.set("fs.s3a.access.key", S3Server.ACCESS_KEY);
        hadoop.set("fs.s3a.secret.key", S3Server.SECRET_KEY);
        // The faster one for small files.
        hadoop.set("fs.s3a.input.stream.type", "classic");
        return hadoop;
    }

    private static S3Presigner presigner(String endpoint) {
        return S3Presigner.builder()
                .endpointOverride(URI.create(endpoint))
                .region(Region.of(MinioServer.REGION))
                .serviceConfiguration(
                        S3Configuration.builder().pathStyleAccessEnabled(true).build())
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(S3Server.ACCESS_KEY, S3Server.SECRET_KEY)))
                .build();
    }
}
