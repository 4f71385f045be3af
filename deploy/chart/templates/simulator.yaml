{{- with include "outlay.simulatorUrl" $ }}
{{- $this := dict "root" $ "name" "paypal-simulator" }}
{{- $service := include "outlay.service" $this | fromYaml }}
{{- $settings := dict
  "OUTLAY_HOST" "0.0.0.0"
  "OUTLAY_PORT" "4100"
  "OUTLAY_SIMULATOR_DATA_DIR" "/data/simulator"
  "OUTLAY_SIMULATOR_PUBLIC_URL" .
  "OUTLAY_SIMULATOR_WEBHOOK_ID" $.Values.paypal.webhookId
  "OUTLAY_SIMULATOR_WEBHOOK_URL" (printf "http://%s:8080/webhooks/paypal" (include "outlay.nameOf" (dict "root" $ "name" "gateway"))) }}
{{- $container := merge (dict "args" (list "serve" "paypal-simulator") "ports" (list (dict "name" "http" "containerPort" 4100))) (include "outlay.probes" "/healthz" | fromYaml) }}
{{- $data := $service.persistence.enabled | ternary (dict "persistentVolumeClaim" (dict "claimName" (include "outlay.nameOf" $this))) (dict "emptyDir" (dict "sizeLimit" $service.persistence.size)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  # Its books are a file, which only one process may write.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "outlay.selector" $this | nindent 6 }}
  template:
    {{- include "outlay.pod" (dict "root" $ "name" "paypal-simulator" "service" $service "settings" (mergeOverwrite $settings $service.settings) "container" $container "files" (dict "data" $data) "spec" (dict "terminationGracePeriodSeconds" 30)) | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "outlay.selector" $this | nindent 4 }}
  ports:
    - { name: http, port: 4100, targetPort: http }
{{- if $service.persistence.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $service.persistence.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: { storage: {{ $service.persistence.size | quote }} }
{{- end }}
{{- end }}
