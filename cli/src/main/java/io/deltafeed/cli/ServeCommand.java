package io.deltafeed.cli;

import io.deltafeed.config.Config;
import io.deltafeed.config.ConfigReloader;
import io.deltafeed.config.ServerConfig;
import io.deltafeed.server.QueryService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "serve",
        description = {
            "Serve the tables to Delta Sharing clients.",
            "Changes to the configuration file take effect without a restart."
        },
        footer = {"  deltafeed serve", "  deltafeed serve --config /etc/deltafeed/deltafeed.yaml --log-format json"})
final class ServeCommand implements Runnable {
    @Mixin
    private ConfigOption config = new ConfigOption();

    @Override
    public void run() {
        Logger log = LoggerFactory.getLogger(ServeCommand.class);
        Config loaded = config.load();
        StopSignal stop = StopSignal.listen();
        try (QueryService service = QueryService.start(loaded);
                ConfigReloader reloader = config.watch(loaded, service::reload, service::showRejection)) {
            ServerConfig server = service.config().server();
            int tables = service.tables().size();
            log.info(
                    "Serving {} at {}{}",
                    (tables == 1 ? "1 table" : tables + " tables")
                            + (loaded.discoveries().isEmpty() ? "" : " so far"),
                    server.listenerUrl(),
                    server.endpoint());
            stop.await();
        }
        log.info("Stopped");
    }
}
