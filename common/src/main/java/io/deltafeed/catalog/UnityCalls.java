package io.deltafeed.catalog;

import io.deltafeed.core.Secret;
import io.deltafeed.log.RatifiedCommits;
import io.deltafeed.storage.StorageEntry;
import io.deltafeed.storage.VendedCredentials;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** The two generations of Unity Catalog's calls for commits and credentials, which differ mostly in spelling. */
record UnityCalls(
        String latestVersion, String fileName, String fileSize, String fileTime, String expiration, Grants grants) {
    /** The Delta API, from release 0.5 on. */
    static final UnityCalls NEWER = new UnityCalls(
            "latest-table-version",
            "file-name",
            "file-size",
            "file-modification-timestamp",
            "expiration-time-ms",
            new Grants(
                    "/config/s3.access-key-id",
                    "/config/s3.secret-access-key",
                    "/config/s3.session-token",
                    "/config/azure.sas-token",
                    "/config/gcs.oauth-token"));

    static final UnityCalls OLDER = new UnityCalls(
            "latest_table_version",
            "file_name",
            "file_size",
            "file_modification_timestamp",
            "expiration_time",
            new Grants(
                    "/aws_temp_credentials/access_key_id",
                    "/aws_temp_credentials/secret_access_key",
                    "/aws_temp_credentials/session_token",
                    "/azure_user_delegation_sas/sas_token",
                    "/gcp_oauth_token/oauth_token"));

    /** JSON pointers. */
    record Grants(String accessKey, String secretKey, String sessionToken, String azureSas, String googleToken) {}

    private static final Pattern STAGED_NAME = Pattern.compile("(\\d{20})\\.[\\w-]+\\.json");

    /** Empty if the answer has no latest version, or a commit that is not a staged file of its version. */
    Optional<RatifiedCommits> commitsIn(JsonNode answer) {
        List<RatifiedCommits.Staged> staged = new ArrayList<>();
        for (JsonNode commit : answer.path("commits")) {
            long version = commit.path("version").asLong(-1);
            Matcher name = STAGED_NAME.matcher(commit.path(fileName).stringValue(""));
            if (!name.matches() || !name.group(1).equals(String.format(Locale.ROOT, "%020d", version))) {
                return Optional.empty();
            }
            staged.add(new RatifiedCommits.Staged(
                    version,
                    name.group(),
                    commit.path(fileSize).asLong(0),
                    commit.path(fileTime).asLong(0)));
        }
        // Some releases say -1 for a table that has only the commit which created it.
        return numberIn(answer, latestVersion).map(latest -> new RatifiedCommits(Math.max(0, latest), staged));
    }

    /** Empty if the answer has none for any cloud. */
    Optional<VendedCredentials> credentialsIn(JsonNode answer) {
        Optional<Instant> end =
                numberIn(answer, expiration).filter(millis -> millis > 0).map(Instant::ofEpochMilli);
        return secretAt(answer, grants.accessKey())
                .<VendedCredentials.Grant>flatMap(id -> secretAt(answer, grants.secretKey())
                        .map(key -> new VendedCredentials.AwsKeys(
                                new StorageEntry.AccessKeys(id.value(), key, secretAt(answer, grants.sessionToken())))))
                .or(() -> secretAt(answer, grants.azureSas()).map(VendedCredentials.AzureSas::new))
                .or(() -> secretAt(answer, grants.googleToken()).map(VendedCredentials.GoogleToken::new))
                .map(grant -> new VendedCredentials(grant, end));
    }

    private static Optional<Long> numberIn(JsonNode answer, String field) {
        return Optional.of(answer.path(field))
                .filter(value -> value.asString("").matches("-?\\d{1,18}"))
                .map(JsonNode::asLong);
    }

    private static Optional<Secret> secretAt(JsonNode answer, String pointer) {
        return answer.at(pointer).stringValueOpt().map(Secret::new).filter(Secret::fitsHeader);
    }
}
