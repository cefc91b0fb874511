# docs/kubernetes.md explains the chart.

# Required: the image that you built and pushed, with its tag or digest.
image: ""
imagePullSecrets: []

# Required: the text of deltafeed.yaml, as from --set-file config=deltafeed.yaml.
# It is text because Helm would change a map: it drops keys such as "publish:", and reads 007 as a number.
config: ""

# Names of Secrets that exist already. The configuration reads each key as ${file:/run/secrets/NAME/KEY}.
secrets: []

queryService:
  enabled: true
  replicas: 2
  # The heap is 60% of the memory limit.
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}

publisher:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 1Gi}

# Each pod's /tmp, which holds spill files.
spill:
  size: 4Gi
  # With a class, each pod gets a volume of that size. Without one, it asks for that much of its node's disk.
  storageClass: ""

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  # Required for the query service: the Secret that holds the token under "metrics" in the configuration.
  token: {name: "", key: ""}
  # For a query service with "ssl".
  tlsConfig: {}

# These go into the pods of both services as they are.
serviceAccountName: ""
env: []
volumes: []
volumeMounts: []
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  # The files of a Secret can be read only by this group.
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
