{{- range $name, $_ := .Values.services }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "outlay.selector" $this | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
    - { name: metrics, port: 9090, targetPort: metrics }
{{- end }}
