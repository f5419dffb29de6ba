{{/* Each takes the chart's context and "server" or "proxy", as a list. */}}

{{- define "mlupool.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{- define "mlupool.selector" -}}
app.kubernetes.io/name: mlupool
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "mlupool.metadata" -}}
name: {{ include "mlupool.name" . }}
labels:
  {{- include "mlupool.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "mlupool.rollOut" -}}
selector:
  matchLabels: {{- include "mlupool.selector" . | nindent 4 }}
strategy:
  rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
{{- end }}

{{- define "mlupool.pod" -}}
{{- $own := get (first .).Values (last .) -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson (first .).Values.imagePullSecrets }}
nodeSelector: {{ toJson $own.nodeSelector }}
tolerations: {{ toJson $own.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "mlupool.selector" . | nindent 8 }}
{{- end }}

{{- define "mlupool.container" -}}
{{- $own := get (first .).Values (last .) -}}
name: {{ last . }}
image: {{ $own.image | quote }}
resources: {{ toJson $own.resources }}
ports:
  - {name: grpc, containerPort: 50051}
  {{- if eq (last .) "server" }}
  - {name: direct, containerPort: 50052}
  {{- end }}
  - {name: metrics, containerPort: 9464}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
