{{- if not .Values.singleProcess.enabled }}
{{- range $name, $_ := .Values.services }}
{{- $this := dict "root" $ "name" $name }}
{{- $scaling := (include "outlay.service" $this | fromYaml).autoscaling }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "outlay.selector" $this | nindent 6 }}
{{- if $scaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "outlay.nameOf" $this }} }
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $scaling.cpuPercent }} }
{{- end }}
{{- end }}
{{- end }}
