package io.deltafeed.registry;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.deltafeed.core.DeltafeedException;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.remote.RemoteReply;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import tools.jackson.databind.JsonNode;

/** One registry, with the answers that it has given. Making one reaches no server. Thread-safe. */
public final class SchemaRegistry {
    private static final int MAX_CACHED_SCHEMAS = 10_000;
    private static final int MAX_REASON_CHARACTERS = 400;
    private static final String NEW_TOPIC =
            "To go on in a new topic, change rows.topic and move the rows to a snapshot.";
    private static final String IF_INCOMPATIBLE =
            NEW_TOPIC + " To go on in this one, set the subject's compatibility to NONE.";

    /** Confluent's code for a subject or a registry whose mode is READONLY or IMPORT. */
    private static final int NOT_PERMITTED = 42205;

    private record Registered(String subject, String schema) {}

    private final RegistryConfig config;
    private final RegistryHttp http;
    private final Cache<Registered, Integer> ids =
            Caffeine.newBuilder().maximumSize(MAX_CACHED_SCHEMAS).build();
    private final Cache<Integer, Optional<String>> schemas =
            Caffeine.newBuilder().maximumSize(MAX_CACHED_SCHEMAS).build();

    public SchemaRegistry(RegistryConfig config) {
        this.config = config;
        this.http = new RegistryHttp(config);
    }

    public static String subjectOf(String topic, SchemaIds.Role role) {
        return topic + "-" + role.name().toLowerCase(Locale.ROOT);
    }

    public SchemaIds idsOf(String topic) {
        return new SchemaIds() {
            @Override
            public int idOf(Role role, String schema) {
                // Not computed inside the cache, where a slow answer would block other subjects.
                Registered wanted = new Registered(subjectOf(topic, role), schema);
                Integer id = ids.getIfPresent(wanted);
                if (id == null) {
                    id = lookUp(wanted).orElseGet(() -> register(wanted));
                    ids.put(wanted, id);
                }
                return id;
            }

            @Override
            public Optional<String> schemaOf(int id) {
                return SchemaRegistry.this.schemaOf(id);
            }
        };
    }

    /** The id of a schema, if the subject has it. This registers nothing. */
    public Optional<Integer> find(String subject, String schema) {
        return lookUp(new Registered(subject, schema));
    }

    /** Empty if there is no Avro schema with that id. */
    public Optional<String> schemaOf(int id) {
        return schemas.get(id, absent -> avroAt("/schemas/ids/" + id));
    }

    /**
     * Fails as publishing with that schema would, and registers nothing.
     *
     * @return its id, if the subject has it already
     */
    public Optional<Integer> tryOut(String subject, String schema) {
        Registered wanted = new Registered(subject, schema);
        Optional<Integer> id = lookUp(wanted);
        if (id.isEmpty() && requireRegistrable(wanted)) {
            // Only the first call checks as registering does, which under a transitive level is against every version.
            String versions = "/compatibility/subjects/" + subject + "/versions";
            RemoteReply answer = http.postIfOffered(versions, bodyOf(wanted))
                    .orElseGet(() -> http.send(versions + "/latest", bodyOf(wanted)));
            requireAccepted(answer, wanted);
            if (!answer.body().path("is_compatible").asBoolean(false)) {
                throw refused(
                        wanted,
                        "it is not compatible with the subject's latest schema, or with an older one",
                        IF_INCOMPATIBLE);
            }
        }
        return id;
    }

    private Optional<Integer> lookUp(Registered wanted) {
        RemoteReply answer = http.send("/subjects/" + wanted.subject(), bodyOf(wanted));
        return answer.status() == 404 ? Optional.empty() : Optional.of(idIn(answer, wanted));
    }

    private int register(Registered wanted) {
        requireRegistrable(wanted);
        return idIn(http.send("/subjects/" + wanted.subject() + "/versions", bodyOf(wanted)), wanted);
    }

    /** Returns whether the subject has an earlier schema. */
    private boolean requireRegistrable(Registered wanted) {
        if (!config.autoRegister()) {
            throw ErrorCode.SCHEMA_REFUSED.error(
                    "The subject " + wanted.subject() + " does not have the table's schema, and autoRegister is false."
                            + " Register the schema that 'deltafeed schema' prints.");
        }
        List<Schema> earlier = schemasOf(wanted.subject());
        LogicalChanges.between(earlier, new Schema.Parser().parse(wanted.schema()))
                .ifPresent(change -> {
                    throw ErrorCode.SCHEMA_REFUSED.error(
                            "In the subject " + wanted.subject() + ", " + change
                                    + ", so a consumer would misread old records under the new schema. " + NEW_TOPIC
                                    + " If each consumer reads a record with the schema that wrote it, you can instead register what 'deltafeed schema' prints.");
                });
        return !earlier.isEmpty();
    }

    /** The subject's Avro schemas, newest first. */
    private List<Schema> schemasOf(String subject) {
        String versions = "/subjects/" + subject + "/versions";
        RemoteReply listed = http.send(versions, null);
        if (listed.status() == 404) {
            return List.of();
        } else if (!listed.body().isArray() || !listed.body().valueStream().allMatch(JsonNode::isInt)) {
            throw http.notARegistry(listed.status());
        }
        return listed.body()
                .valueStream()
                .map(JsonNode::intValue)
                .sorted(Comparator.reverseOrder())
                .flatMap(version -> avroAt(versions + "/" + version).stream())
                .map(schema -> parseEarlier(schema, subject))
                .toList();
    }

    private static Schema parseEarlier(String schema, String subject) {
        try {
            // Registries hold schemas whose defaults do not fit their types.
            return new Schema.Parser().setValidateDefaults(false).parse(schema);
        } catch (AvroRuntimeException e) {
            throw ErrorCode.SCHEMA_REFUSED.error("The subject " + subject
                    + " has a schema that cannot be read by itself, so the table's cannot be compared with it. "
                    + NEW_TOPIC + " Or register what 'deltafeed schema' prints.");
        }
    }

    private int idIn(RemoteReply answer, Registered wanted) {
        requireAccepted(answer, wanted);
        if (!answer.body().path("id").isInt()) {
            throw http.notARegistry(answer.status());
        }
        return answer.body().path("id").intValue();
    }

    private static void requireAccepted(RemoteReply answer, Registered wanted) {
        if (answer.status() == 409 || answer.status() == 422) {
            String reason = answer.body().path("message").asString("").replaceAll("\\s+", " ");
            throw refused(
                    wanted, reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARACTERS)), remedyFor(answer));
        }
    }

    private static String remedyFor(RemoteReply refusal) {
        if (refusal.status() == 409) {
            return IF_INCOMPATIBLE;
        }
        return refusal.body().path("error_code").asInt(0) == NOT_PERMITTED
                ? "Set the subject's mode to READWRITE, or register what 'deltafeed schema' prints where it can be written."
                : "See the schema with 'deltafeed schema', and leave out the columns that the registry does not take.";
    }

    private static DeltafeedException refused(Registered wanted, String reason, String remedy) {
        return ErrorCode.SCHEMA_REFUSED.error("The registry refuses the table's schema for the subject "
                + wanted.subject() + ": " + reason + ". " + remedy);
    }

    /** A schema that names the types of other subjects is asked for again, with those spelled out. */
    private Optional<String> avroAt(String path) {
        RemoteReply answer = http.send(path, null);
        return avroIn(answer.body().path("references").isEmpty() ? answer : http.send(path + "?format=resolved", null));
    }

    private static Optional<String> avroIn(RemoteReply answer) {
        return answer.status() == 200
                        && answer.body().path("schemaType").asString("AVRO").equals("AVRO")
                ? answer.body().path("schema").stringValueOpt()
                : Optional.empty();
    }

    private static JsonNode bodyOf(Registered wanted) {
        return Json.MAPPER.createObjectNode().put("schema", wanted.schema());
    }
}
