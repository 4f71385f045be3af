{{- if .Values.migrations.enabled }}
{{- $this := dict "root" $ "name" "migrate" }}
{{- $files := dict "secret" .Values.migrations.secret "configMaps" (dict "database-ca" .Values.database.caConfigMap) }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "outlay.selector" $this | nindent 8 }}
    spec:
      {{- include "outlay.pod" $ | nindent 6 }}
      restartPolicy: Never
      nodeSelector: {{ toJson .Values.defaults.nodeSelector }}
      tolerations: {{ toJson .Values.defaults.tolerations }}
      containers:
        - name: migrate
          {{- include "outlay.container" $ | nindent 10 }}
          args: [migrate, --role-prefix, {{ .Values.database.rolePrefix | quote }}]
          env:
            {{- include "outlay.env" (include "outlay.databaseSettings" (dict "root" $ "role" .Values.migrations.owner) | fromYaml) | indent 12 }}
          resources: {{ toJson .Values.defaults.resources }}
          volumeMounts:
            {{- include "outlay.mounts" $files | nindent 12 }}
      volumes:
        {{- include "outlay.volumes" $files | nindent 8 }}
{{- end }}
