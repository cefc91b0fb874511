package io.deltafeed.storage.s3;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.core.Secret;
import io.deltafeed.storage.DirectoryCredentials;
import io.deltafeed.storage.Location;
import io.deltafeed.storage.cloud.S3Connections;
import io.deltafeed.storage.cloud.S3Objects;
import io.deltafeed.storage.spi.UriPaths;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Has STS issue credentials whose session policy allows reading one folder, whatever else the role may do. */
record S3Grants(S3Access access, Region region, AwsCredentialsProvider credentials) {
    private static final Duration SHORTEST = Duration.ofMinutes(15);

    // MinIO takes the caller's own rights in place of a role's, but the request must name one.
    private static final String NO_ROLE = "arn:aws:iam::000000000000:role/deltafeed";

    DirectoryCredentials.Aws grantReading(Location folder, Duration lifetime, String holder) {
        String role = role(folder);
        String policy = policy(folder, role.split(":", -1)[1]);
        try (StsClient sts = client()) {
            Credentials issued = sts.assumeRole(request -> request.roleArn(role)
                            .roleSessionName(sessionName(holder))
                            .durationSeconds((int) Math.max(lifetime.toSeconds(), SHORTEST.toSeconds()))
                            .policy(policy))
                    .credentials();
            return new DirectoryCredentials.Aws(
                    issued.accessKeyId(),
                    new Secret(issued.secretAccessKey()),
                    new Secret(issued.sessionToken()),
                    issued.expiration());
        } catch (SdkException e) {
            if (e instanceof AwsServiceException answer
                    && answer.statusCode() < 500
                    && !answer.isThrottlingException()) {
                throw ErrorCode.STORAGE_DENIED.error("STS refuses credentials for " + UriPaths.quote(folder) + " ("
                        + answer.awsErrorDetails().errorCode() + "). Check that deltafeed may assume the roleArn of its"
                        + " `storage` entry, for as long as temporaryCredentialValiditySeconds.");
            }
            throw S3Objects.failure(folder, e);
        }
    }

    private String role(Location folder) {
        if (access.roleArn().isEmpty() && access.otherThanAmazon().isPresent()) {
            return NO_ROLE;
        }
        return access.roleArn()
                .filter(arn -> arn.startsWith("arn:"))
                .orElseThrow(() -> ErrorCode.INVALID_CONFIGURATION.error("Directory access to " + UriPaths.quote(folder)
                        + " needs a `storage` entry with a roleArn: a role that may read the table."));
    }

    /** A store of its own is asked itself: its keys must never be sent to Amazon. */
    private StsClient client() {
        return StsClient.builder()
                .httpClientBuilder(S3Connections.httpBuilder())
                .overrideConfiguration(client -> client.retryStrategy(S3Connections.retries()))
                .region(region)
                .endpointOverride(
                        access.stsEndpoint().or(access::otherThanAmazon).orElse(null))
                .credentialsProvider(credentials)
                .build();
    }

    /** The store's own audit log then shows who read. */
    private static String sessionName(String holder) {
        String name = "deltafeed-" + holder.replaceAll("[^\\w+=,.@-]", "_");
        return name.substring(0, Math.min(name.length(), 64));
    }

    private String policy(Location folder, String partition) {
        // Amazon has escapes for these, but a server that read one otherwise would grant more than the table.
        if (folder.path().chars().anyMatch(c -> c == '*' || c == '?' || c == '$')) {
            throw ErrorCode.INVALID_CONFIGURATION.error("Directory access to " + UriPaths.quote(folder)
                    + " is refused: an access policy would read its *, ? or $ as a pattern. Share it by URL.");
        }
        String bucket = "arn:" + partition + ":s3:::" + folder.authority();
        String inside = UriPaths.prefixOf(folder.path()) + "*";
        Map<String, Object> read =
                Map.of("Effect", "Allow", "Action", "s3:GetObject", "Resource", bucket + "/" + inside);
        Map<String, Object> list = Map.of(
                "Effect",
                "Allow",
                "Action",
                "s3:ListBucket",
                "Resource",
                bucket,
                "Condition",
                Map.of("StringLike", Map.of("s3:prefix", inside)));
        // Objects under a KMS key cannot be read without it; it opens nothing that S3 does not hand over.
        Map<String, Object> decrypt = Map.of(
                "Effect", "Allow",
                "Action", "kms:Decrypt",
                "Resource", "*",
                "Condition", Map.of("StringLike", Map.of("kms:ViaService", "s3.*")));
        // MinIO refuses a policy with that condition.
        List<?> statements = access.otherThanAmazon().isPresent() ? List.of(read, list) : List.of(read, list, decrypt);
        return Json.MAPPER.writeValueAsString(Map.of("Version", "2012-10-17", "Statement", statements));
    }
}
