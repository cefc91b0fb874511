import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Runs each argument as a statement of Flink SQL in this process, and prints the changes that the last one gives. */
public class FlinkSql {
    public static void main(String[] statements) {
        Configuration settings = new Configuration();
        settings.setString("parallelism.default", "1");
        settings.setString("table.local-time-zone", "UTC");
        settings.setString("table.exec.source.cdc-events-duplicate", "true");
        settings.setString("rest.bind-address", "127.0.0.1");
        settings.setString("jobmanager.bind-host", "127.0.0.1");
        TableEnvironment flink = TableEnvironment.create(settings);
        for (int i = 0; i < statements.length - 1; i++) {
            flink.executeSql(statements[i]);
        }
        flink.executeSql(statements[statements.length - 1]).collect().forEachRemaining(System.out::println);
    }
}
