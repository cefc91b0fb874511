{{/* The longest suffix, "-query-service", must still fit into 63 characters. */}}
{{- define "deltafeed.prefix" -}}
{{ .Release.Name | trunc 49 | trimSuffix "-" }}
{{- end }}

{{- define "deltafeed.labels" -}}
app.kubernetes.io/name: deltafeed
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/*
Gives a map with an entry for each enabled service, which holds all that differs between the two.
It fails on a configuration with which a pod could not work, and never quotes that configuration.
*/}}
{{- define "deltafeed.services" -}}
{{- $config := required "Set config to the text of deltafeed.yaml, as with --set-file config=deltafeed.yaml." .Values.config | fromYaml }}
{{- if hasKey $config "Error" }}
  {{- fail "config is not a YAML map. Run deltafeed check on the file to see the line and the cause." }}
{{- end }}
{{- $everywhere := list "0.0.0.0" "::" }}

{{- if .Values.queryService.enabled }}
  {{- if not (has $config.host $everywhere) }}
    {{- fail "Write host: 0.0.0.0 into config, since probes and clients cannot reach a pod's loopback." }}
  {{- end }}
  {{- if not $config.signingKey }}
    {{- fail "Write a signingKey into config, since each pod must accept the page tokens of the others." }}
  {{- end }}
  {{- $port := dig "port" 8080 $config | int }}
  {{- if lt $port 1 }}
    {{- fail "Write port into config as a number above 0, or leave it out." }}
  {{- end }}
query-service:
  name: {{ printf "%s-query-service" (include "deltafeed.prefix" .) | quote }}
  labels: {{ include "deltafeed.labels" . | fromYaml | merge (dict "app.kubernetes.io/component" "query-service") | toJson }}
  values: {{ toJson .Values.queryService }}
  args: [serve]
  port: {{ $port }}
  scheme: {{ if $config.ssl }}https{{ else }}http{{ end }}
  live: /actuator/health
  ready: /actuator/health
  metrics: /actuator/prometheus
{{- end }}

{{- if .Values.publisher.enabled }}
  {{- if not $config.kafka }}
    {{- fail "Write kafka into config, or set publisher.enabled to false." }}
  {{- end }}
  {{- if not (has (($config.publisher).host | default "0.0.0.0") $everywhere) }}
    {{- fail "Remove publisher.host from config, since the pod must listen on all of its addresses." }}
  {{- end }}
publisher:
  name: {{ printf "%s-publisher" (include "deltafeed.prefix" .) | quote }}
  labels: {{ include "deltafeed.labels" . | fromYaml | merge (dict "app.kubernetes.io/component" "publisher") | toJson }}
  values: {{ toJson .Values.publisher }}
  args: [publish, --port, "8081"]
  port: 8081
  scheme: http
  live: /health/live
  ready: /health/ready
  metrics: /metrics
{{- end }}
{{- end }}
