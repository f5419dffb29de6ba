{{- $part := list . "proxy" }}
{{- $files := (.Files.Glob "{haproxy.cfg,certificate.lua,stores.lua}").AsConfig }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
data: {{- $files | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "mlupool.metadata" $part | nindent 2 }}
spec:
  replicas: {{ .Values.proxy.replicas }}
  {{- include "mlupool.rollOut" $part | nindent 2 }}
  template:
    metadata:
      labels: {{- include "mlupool.selector" $part | nindent 8 }}
      annotations:
        checksum/config: {{ $files | sha256sum | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        prometheus.io/path: /metrics/certificate
    spec:
      {{- include "mlupool.pod" $part | nindent 6 }}
      terminationGracePeriodSeconds: 45
      containers:
        - {{- include "mlupool.container" $part | nindent 10 }}
          args: [haproxy, -f, /etc/haproxy/haproxy.cfg]
          env:
            - name: MLUPOOL_SERVERS
              value: {{ include "mlupool.name" (list . "server") }}.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
            - {name: MLUPOOL_PEM, value: /etc/tls/pool.pem}
            - {name: MLUPOOL_HOST, value: {{ quote .Values.host }}}
          livenessProbe:
            tcpSocket: {port: metrics}
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 2
          # The Service sends connections for a moment after a pod is told to go.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: config, mountPath: /etc/haproxy, readOnly: true}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: {{ include "mlupool.name" $part }}}
        - name: tls
          secret:
            secretName: {{ required "tlsSecret: name a Secret of type kubernetes.io/tls" .Values.tlsSecret | quote }}
            defaultMode: 0440
            items:
              - {key: tls.crt, path: pool.pem}
              - {key: tls.key, path: pool.pem.key}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "mlupool.metadata" $part | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "mlupool.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .Values.service.port }}, targetPort: grpc}
