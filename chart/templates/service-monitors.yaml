{{- if .Values.serviceMonitor.enabled }}
{{- $monitor := .Values.serviceMonitor }}
{{- range $component, $service := include "deltafeed.services" . | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $service.name | quote }}
  labels: {{- merge (dict) $service.labels $monitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- toYaml $service.labels | nindent 6 }}
  endpoints:
    - port: http
      path: {{ $service.metrics }}
      scheme: {{ $service.scheme }}
      # The sample alerts and the dashboard expect a job whose name starts with "deltafeed".
      relabelings:
        - {action: replace, targetLabel: job, replacement: deltafeed-{{ $component }}}
      {{- if eq $component "query-service" }}
      {{- if not (and $monitor.token.name $monitor.token.key) }}
        {{- fail "Set serviceMonitor.token.name and serviceMonitor.token.key, since the query service's metrics need a token." }}
      {{- end }}
      authorization:
        credentials: {{ toJson $monitor.token }}
      {{- with $monitor.tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
      {{- end }}
{{- end }}
{{- end }}
