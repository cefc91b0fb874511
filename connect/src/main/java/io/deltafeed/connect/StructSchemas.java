package io.deltafeed.connect;

import static java.util.stream.Collectors.joining;

import io.deltafeed.core.Json;
import io.deltafeed.rows.encode.avro.AvroSchemas;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import tools.jackson.databind.JsonNode;

/** Turns the schemas of {@code connect-json} into Connect's own objects, so that both outputs have one source of types. */
record StructSchemas(boolean needsAvroNames) {
    Schema parse(byte[] json) {
        return of(Json.MAPPER.readTree(json));
    }

    private Schema of(JsonNode json) {
        SchemaBuilder schema = switch (json.get("type").asString()) {
            case "array" -> SchemaBuilder.array(of(json.get("items")));
            case "map" -> SchemaBuilder.map(of(json.get("keys")), of(json.get("values")));
            case "float" -> SchemaBuilder.float32();
            case "double" -> SchemaBuilder.float64();
            default ->
                SchemaBuilder.type(
                        Schema.Type.valueOf(json.get("type").asString().toUpperCase(Locale.ROOT)));
        };
        json.path("fields").forEach(field -> schema.field(field.get("field").asString(), of(field)));
        json.path("parameters").forEachEntry((name, value) -> schema.parameter(name, value.asString()));
        json.optional("name")
                .ifPresent(name -> schema.name(needsAvroNames ? forAvro(name.asString()) : name.asString()));
        json.optional("version").ifPresent(version -> schema.version(version.asInt()));
        return (json.get("optional").asBoolean() ? schema.optional() : schema).build();
    }

    private static String forAvro(String name) {
        return Stream.of(name.split("\\.", -1)).map(AvroSchemas::nameFor).collect(joining("."));
    }
}
