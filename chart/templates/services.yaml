{{- range $component, $service := include "deltafeed.services" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $service.name | quote }}
  labels: {{- toYaml $service.labels | nindent 4 }}
spec:
  selector: {{- toYaml $service.labels | nindent 4 }}
  ports:
    - {name: http, port: {{ int $service.port }}, targetPort: http}
  {{- if eq $component "publisher" }}
  # The status page is needed most while Kafka is away, and then no publisher is ready.
  publishNotReadyAddresses: true
  {{- end }}
{{- end }}
