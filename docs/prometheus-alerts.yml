# Alerts for deltafeed. List this file under rule_files, and scrape /metrics of each publisher and query service
# in jobs whose names start with "deltafeed". "part" is lines or rows.
groups:
  - name: deltafeed
    rules:
      - alert: DeltafeedTableStopped
        expr: max by (table, part) (deltafeed_publisher_stopped) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} ({{ $labels.part }}) has stopped"
          description: "'deltafeed status' gives the cause and the remedy. Act before retention removes its history."

      - alert: DeltafeedTableNotWhole
        # Leave out a table of which you want only later changes: deltafeed_publisher_whole{table!="sales.default.clicks"}
        expr: min by (table) (deltafeed_publisher_whole) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A copy that is made from the rows of {{ $labels.table }} differs from the table"
          description: "'deltafeed status' gives the reason and the remedy."

      - alert: DeltafeedTableRecovered
        # A recovery often comes before the first scrape, so increase() would miss it.
        expr: deltafeed_publisher_recoveries_total > 0 unless deltafeed_publisher_recoveries_total == deltafeed_publisher_recoveries_total offset 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} ({{ $labels.part }}) has gone to a snapshot by itself"
          description: "Its mirrors are right again, but some changes were never sent. Keep its history for longer."

      - alert: DeltafeedTableLagging
        expr: max by (table, part) (deltafeed_publisher_lag_seconds) > 300 unless max by (table, part) (deltafeed_publisher_paused) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} ({{ $labels.part }}) is {{ $value | humanizeDuration }} behind"
          description: "Expected during a backfill. Otherwise look at the status page, or add a publisher."

      - alert: DeltafeedHistoryAtRisk
        expr: max by (table) (deltafeed_publisher_history_at_risk) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is paused, and its unpublished history may soon be cleaned"
          description: "'deltafeed status' says when. End the pause, or raise the table's retention."

      - alert: DeltafeedTableRetrying
        expr: max by (table, part) (deltafeed_publisher_retrying) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} ({{ $labels.part }}) cannot reach storage, its catalog, the schema registry or Kafka"
          description: "'deltafeed check' tries each."

      - alert: DeltafeedTablesMissed
        expr: max by (kind) (deltafeed_discovery_notices) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Discovery needs attention: {{ $labels.kind }}"
          description: "A listing fails, a table is left out, or an override matches no table. 'deltafeed check' says which."

      - alert: DeltafeedConfigurationRejected
        expr: deltafeed_configuration_rejected == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has rejected its configuration file"
          description: "Only changes that take access away have taken effect. 'deltafeed check' gives the line."

      - alert: DeltafeedRestartPending
        expr: deltafeed_configuration_restart_pending == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a changed setting that waits for a restart"
          description: "Its log names the setting. Restart it, or undo the change before a restart applies it unplanned."

      - alert: DeltafeedNothingPublished
        expr: absent(deltafeed_publisher_ready == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No publisher is ready"
          description: "A publisher's /health/ready says why. Remove this alert if you only serve HTTP."

      - alert: DeltafeedDown
        expr: up{job=~"deltafeed.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
