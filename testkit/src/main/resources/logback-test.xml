<!-- Tests cause faults on purpose, so they log little. For more: -Dtest.log=INFO -Dtest.log.libraries=WARN -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.deltafeed" level="${test.log:-ERROR}"/>
  <root level="${test.log.libraries:-OFF}">
    <appender-ref ref="console"/>
  </root>
</configuration>
