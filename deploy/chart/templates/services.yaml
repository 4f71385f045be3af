{{- range $name := include "outlay.components" $ | splitList " " }}
---
apiVersion: v1
kind: Service
metadata:
  {{- /* Callers keep their address when a single process becomes five. */}}
  {{- include "outlay.metadata" (dict "root" $ "name" (eq $name "all" | ternary "gateway" $name)) | nindent 2 }}
spec:
  selector:
    {{- include "outlay.selector" (dict "root" $ "name" $name) | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
    {{- range $nth, $port := include "outlay.metricsPorts" $name | splitList " " }}
    - { name: {{ $port }}, port: {{ add 9090 $nth }}, targetPort: {{ $port }} }
    {{- end }}
{{- end }}
