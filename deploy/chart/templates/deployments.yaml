{{- range $name := include "outlay.components" $ | splitList " " }}
{{- $this := dict "root" $ "name" $name }}
{{- $isAll := eq $name "all" }}
{{- $service := include "outlay.service" $this | fromYaml }}
{{- $_ := set $this "service" $service }}
{{- $settings := mergeOverwrite (include "outlay.serviceSettings" $this | fromYaml) $.Values.settings $service.settings }}
{{- $files := include "outlay.files" (dict "root" $ "secret" $service.secret "keys" true "kafka" (not $isAll) "allSecrets" $isAll) | fromYaml }}
{{- $ports := list (dict "name" "http" "containerPort" 8080) }}
{{- range $nth, $port := include "outlay.metricsPorts" $name | splitList " " }}
{{- $ports = append $ports (dict "name" $port "containerPort" (add 9090 $nth)) }}
{{- end }}
{{- $container := merge (dict "args" (list "serve" $name) "ports" $ports) (include "outlay.probes" "/readyz" | fromYaml) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  {{- if $isAll }}
  replicas: 1
  strategy: { type: Recreate }
  {{- else }}
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  {{- end }}
  selector:
    matchLabels:
      {{- include "outlay.selector" $this | nindent 6 }}
  template:
    {{- include "outlay.pod" (dict "root" $ "name" $name "service" $service "settings" $settings "container" $container "files" $files "spec" (dict "terminationGracePeriodSeconds" 60)) | nindent 4 }}
{{- end }}
