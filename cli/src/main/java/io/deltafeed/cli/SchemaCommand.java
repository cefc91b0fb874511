package io.deltafeed.cli;

import io.deltafeed.core.ErrorCode;
import io.deltafeed.core.Json;
import io.deltafeed.log.Bound;
import io.deltafeed.log.VersionFinder;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.table.PublishedTable;
import io.deltafeed.registry.SchemaIds;
import io.deltafeed.rows.EventForm;
import io.deltafeed.rows.RowSchemas;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "schema",
        description = {
            "Print the Avro schema of a table's rows.",
            "Register it yourself where autoRegister is false. It asks neither Kafka nor the registry."
        },
        footer = {"  deltafeed schema orders", "  deltafeed schema orders --key --at 12"})
final class SchemaCommand implements Runnable {
    @Parameters(paramLabel = "TABLE", description = "share.schema.table, or the end of that where it is unique.")
    private String name = "";

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(names = "--key", description = "That of the keys, rather than of the values.")
    private boolean key;

    @Option(names = "--at", paramLabel = "VERSION", description = "At this version, rather than the latest.")
    private @Nullable Long version;

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        try (PublisherAdmin admin = new PublisherAdmin(config.load())) {
            PublishedTable table = admin.table(name);
            if (table.publish()
                    .rows()
                    .filter(rows -> rows.format() == EventForm.Format.AVRO)
                    .isEmpty()) {
                throw ErrorCode.INVALID_REQUEST.error(table.name() + " has no 'rows' with 'format: avro'.");
            }
            VersionFinder history = new VersionFinder(table.deltaLog(), 0);
            long at = version == null ? history.latestVersion() : history.snapshotVersion(new Bound.Version(version));
            String schema = RowSchemas.avro(table.deltaLog(), table.rowOptions(), at)
                    .get(key ? SchemaIds.Role.KEY : SchemaIds.Role.VALUE);
            if (schema == null) {
                throw ErrorCode.INVALID_REQUEST.error(
                        table.name() + (key ? " has no keys." : " has no schema at that version."));
            }
            command.commandLine().getOut().println(Json.MAPPER.writeValueAsString(Json.MAPPER.readTree(schema)));
        }
    }
}
