# This is no ConfigMap, since a configuration may hold a token or a password.
apiVersion: v1
kind: Secret
metadata:
  name: {{ printf "%s-config" (include "deltafeed.prefix" .) | quote }}
  labels: {{- include "deltafeed.labels" . | nindent 4 }}
data:
  deltafeed.yaml: {{ .Values.config | b64enc | quote }}
