{{- if .Values.monitoring.operator }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- merge (include "relay.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "relay.labels" . | nindent 6 }}
  podMetricsEndpoints:
    # By number, as Agones gives the container's ports no names.
    - portNumber: 7450
      path: /metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- merge (include "relay.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  labels:
    {{- include "relay.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  lockstride-relays.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
