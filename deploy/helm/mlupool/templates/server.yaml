{{- $part := list . "server" }}
apiVersion: v1
kind: Secret
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
data:
  pool.toml: {{ include "mlupool.config" . | b64enc }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.server.replicas }}
  {{- end }}
  {{- include "mlupool.rollOut" $part | nindent 2 }}
  # Time for DNS to tell the proxies of a new server, before an old one starts to drain.
  minReadySeconds: 35
  template:
    metadata:
      labels: {{- include "mlupool.selector" $part | nindent 8 }}
      annotations:
        checksum/config: {{ print (include "mlupool.addresses" .) .Values.server.config | sha256sum | quote }}
    spec:
      {{- include "mlupool.pod" $part | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.server.drainSeconds 15 }}
      containers:
        - {{- include "mlupool.container" $part | nindent 10 }}
          args: [serve, --config, /etc/mlupool/pool.toml]
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          # It is the proxy that asks for /ready. Here it would make a full server count as a broken one, in
          # roll-outs and disruption budgets.
          readinessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
          volumeMounts:
            - {name: config, mountPath: /etc/mlupool, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          secret: {secretName: {{ include "mlupool.name" $part }}, defaultMode: 0440}
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
# How the proxies find the servers. A pod stays listed while it drains, so that its contexts can resume.
apiVersion: v1
kind: Service
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "mlupool.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50051}
    - {name: direct, port: 50052}
    - {name: metrics, port: 9464}
---
# TLS ends at the proxies, so nothing else may call the servers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "mlupool.selector" $part | nindent 6 }}
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "mlupool.selector" (list . "proxy") | nindent 14 }}
    {{- with .Values.metricsFrom }}
    - from: {{ toJson . }}
      ports: [{port: metrics}]
    {{- end }}
