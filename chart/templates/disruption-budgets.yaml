{{- range $service := include "deltafeed.services" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $service.name | quote }}
  labels: {{- toYaml $service.labels | nindent 4 }}
spec:
  maxUnavailable: 1
  # Otherwise an outage of Kafka, in which no publisher is ready, would keep nodes from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $service.labels | nindent 6 }}
{{- end }}
