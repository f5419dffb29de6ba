# Required: the [tenants.NAME] tables, as TOML. Running servers take up a change.
tenants: ""
# Required: the name of a kubernetes.io/tls Secret, with the certificate that clients see. Running proxies take up a renewal.
tlsSecret: ""

server:
  # Built from deploy/Dockerfile, and pushed to a registry of yours.
  image: mlupool:0.1.0
  # The rest of the TOML file, but for listen, direct_port, metrics, behind_tls_proxy and drain_seconds. A change rolls out.
  config: |
    threads = 2

    [[devices]]
    count = 2
  # How long a pod that must go lets its contexts run on.
  drainSeconds: 600
  # Without autoscaling.
  replicas: 3
  # Devices times threads, and a core for the front. Allocations past the memory limit are refused.
  resources:
    requests: {cpu: 4, memory: 8Gi}
    limits: {cpu: 5, memory: 8Gi}
  nodeSelector: {}
  tolerations: []

autoscaling:
  enabled: true
  minReplicas: 3
  # The proxy has room for 64, counting those that drain.
  maxReplicas: 10
  cpuPercent: 70
  # More entries for the HorizontalPodAutoscaler's `metrics`.
  metrics: []

proxy:
  image: haproxy:2.6
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 256Mi}
    limits: {cpu: 2, memory: 1Gi}
  nodeSelector: {}
  tolerations: []

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# NetworkPolicy peers that may reach the servers' metrics, with a monitor's token.
metricsFrom: []
imagePullSecrets: []
clusterDomain: cluster.local
# The address at which each pod listens.
host: 0.0.0.0
