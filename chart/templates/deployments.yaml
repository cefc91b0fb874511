{{- range $component, $service := include "deltafeed.services" . | fromYaml }}
{{- $resources := $service.values.resources | default dict }}
{{- if not $.Values.spill.storageClass }}
  {{- $resources = merge $resources (dict "requests" (dict "ephemeral-storage" $.Values.spill.size)) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $service.name | quote }}
  labels: {{- toYaml $service.labels | nindent 4 }}
spec:
  replicas: {{ int $service.values.replicas }}
  selector:
    matchLabels: {{- toYaml $service.labels | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) $service.labels $.Values.podLabels | toYaml | nindent 8 }}
      # No checksum of the configuration is among these, since both services reload the file.
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      {{- range $key := list "serviceAccountName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{ toJson $.Values.podSecurityContext }}
      # The query service takes 5 seconds for preStop and up to 10 for its responses. A publisher waits about 15 for Kafka.
      terminationGracePeriodSeconds: 30
      containers:
        - name: {{ $component }}
          image: {{ required "Set image to the image that you built and pushed. None is published." $.Values.image | toJson }}
          args: {{ toJson $service.args }}
          env: {{ toJson $.Values.env }}
          ports:
            - {name: http, containerPort: {{ int $service.port }}}
          startupProbe:
            httpGet: {port: http, path: {{ $service.live }}, scheme: {{ upper $service.scheme }}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {port: http, path: {{ $service.live }}, scheme: {{ upper $service.scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {port: http, path: {{ $service.ready }}, scheme: {{ upper $service.scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if eq $component "query-service" }}
          # Requests still arrive until every node has learnt that the pod is ending.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          resources: {{ toJson $resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # Whole folders are mounted, since a file that is mounted by subPath never changes.
          volumeMounts:
            - {name: config, mountPath: /etc/deltafeed, readOnly: true}
            - {name: spill, mountPath: /tmp}
            {{- range $index, $name := $.Values.secrets }}
            - {name: secret-{{ $index }}, mountPath: {{ printf "/run/secrets/%s" $name | quote }}, readOnly: true}
            {{- end }}
            {{- range $.Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          secret: {secretName: {{ printf "%s-config" (include "deltafeed.prefix" $) | quote }}, defaultMode: 0440}
        - name: spill
          {{- if $.Values.spill.storageClass }}
          ephemeral:
            volumeClaimTemplate:
              spec:
                accessModes: [ReadWriteOnce]
                storageClassName: {{ toJson $.Values.spill.storageClass }}
                resources: {requests: {storage: {{ $.Values.spill.size }}}}
          {{- else }}
          emptyDir: {sizeLimit: {{ $.Values.spill.size }}}
          {{- end }}
        {{- range $index, $name := $.Values.secrets }}
        - name: secret-{{ $index }}
          secret: {secretName: {{ quote $name }}, defaultMode: 0440}
        {{- end }}
        {{- range $.Values.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
