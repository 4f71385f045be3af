{{- $monitoring := .Values.monitoring }}
{{- $this := dict "root" $ "name" "monitoring" "labels" $monitoring.labels }}
{{- if $monitoring.serviceMonitor }}
{{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.metricsFrom) }}
{{- fail "Set networkPolicy.metricsFrom to where Prometheus runs, or it cannot read the metrics." }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "outlay.selector" (dict "root" $) | nindent 6 }}
  endpoints:
    # Keeps Outlay's own `service` label, which the rules and the dashboard group by.
    {{- range include "outlay.metricsPorts" (include "outlay.components" $) | splitList " " }}
    - { port: {{ . }}, honorLabels: true }
    {{- end }}
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "outlay.metadata" (dict "root" $ "name" "dashboard" "labels" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  outlay.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
