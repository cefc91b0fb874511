package io.deltafeed.cli;

import io.deltafeed.config.PublishConfig;
import io.deltafeed.console.ReadableRecords;
import io.deltafeed.core.ErrorCode;
import io.deltafeed.publisher.admin.PublisherAdmin;
import io.deltafeed.publisher.admin.TopicTail;
import io.deltafeed.publisher.table.PublishedTable;
import java.io.PrintWriter;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "tail",
        description = {
            "Print a table's lines or rows from Kafka.",
            "It prints all that the topic holds, and ends unless told to follow."
        },
        footer = {"  deltafeed tail orders", "  deltafeed tail sales.default.orders --rows --follow --new"})
final class TailCommand implements Runnable {
    @Parameters(paramLabel = "TABLE", description = "share.schema.table, or the end of that where it is unique.")
    private String name = "";

    @Mixin
    private ConfigOption config = new ConfigOption();

    @Option(names = "--rows", description = "Print its rows, not its lines. This is the default if it has no lines.")
    private boolean rows;

    @Option(
            names = {"-f", "--follow"},
            description = "Wait for more records, until Ctrl-C.")
    private boolean follow;

    @Option(names = "--new", description = "Follow, without the records that are there already.")
    private boolean onlyNew;

    @Option(
            names = "--json",
            description = "Print each record's value as it is, signed URLs included. Avro is printed as JSON.")
    private boolean json;

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        PrintWriter out = command.commandLine().getOut();
        try (PublisherAdmin admin = new PublisherAdmin(config.load())) {
            PublishedTable table = admin.table(name);
            rows |= !table.publish().lines();
            try (TopicTail tail = admin.tail(topicOf(table), follow || onlyNew)) {
                if (onlyNew) {
                    tail.skipToEnd();
                }
                ConsumerRecords<String, String> records;
                // An error on the output means that its reader, such as head, has gone.
                while (!out.checkError() && (records = tail.poll()) != null) {
                    for (ConsumerRecord<String, String> record : records) {
                        if (rows || table.name().equals(record.key())) {
                            out.println(json ? record.value() : ReadableRecords.describe(record));
                        }
                    }
                }
            }
        }
    }

    private String topicOf(PublishedTable table) {
        PublishConfig publish = table.publish();
        return rows
                ? publish.rows()
                        .orElseThrow(() -> ErrorCode.INVALID_REQUEST.error(table.name() + " has no 'rows'."))
                        .topic()
                : publish.topic();
    }
}
