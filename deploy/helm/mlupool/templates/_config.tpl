{{/* Where a server listens. It reads these only as it starts. */}}
{{- define "mlupool.addresses" -}}
listen = "{{ .Values.host }}:50051"
direct_port = 50052
metrics = "{{ .Values.host }}:9464"
{{- end }}

{{/* The servers' TOML file. A byte order mark is good only at the start of one. */}}
{{- define "mlupool.config" -}}
{{ include "mlupool.addresses" . }}
behind_tls_proxy = true
drain_seconds = {{ int .Values.server.drainSeconds }}
{{ trimPrefix "\ufeff" .Values.server.config }}
{{ required "tenants: give a TOML file of [tenants.NAME] tables, with --set-file" .Values.tenants | trimPrefix "\ufeff" }}
{{ end }}
