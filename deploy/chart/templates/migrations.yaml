{{- $single := .Values.singleProcess }}
{{- if and $single.moveToKafka (or $single.enabled (not .Values.migrations.enabled)) }}
{{- fail "singleProcess.moveToKafka needs singleProcess.enabled to be false, and migrations.enabled to be true." }}
{{- end }}
{{- if .Values.migrations.enabled }}
{{- $this := dict "root" $ "name" "migrate" }}
{{- $service := include "outlay.service" $this | fromYaml }}
{{- $moves := $single.moveToKafka }}
{{- $files := include "outlay.files" (dict "root" $ "secret" $service.secret "keys" $moves "kafka" $moves "allSecrets" $moves) | fromYaml }}
{{- $settings := include "outlay.databaseSettings" (dict "root" $ "role" $service.owner) | fromYaml }}
{{- $args := concat (list "migrate" "--role-prefix" .Values.database.rolePrefix) (ternary (list "--single-process") (list) $single.enabled) }}
{{- if $moves }}
{{- $all := include "outlay.service" (dict "root" $ "name" "all") | fromYaml }}
{{- $shared := include "outlay.sharedSettings" (dict "root" $ "name" "all" "service" $all) | fromYaml }}
{{- $settings = mergeOverwrite $shared (include "outlay.kafkaSettings" $ | fromYaml) .Values.settings $all.settings $settings }}
{{- $args = list "move-to-kafka" }}
{{- end }}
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
    {{- include "outlay.pod" (dict "root" $ "name" "migrate" "service" $service "settings" $settings "container" (dict "args" $args) "files" $files "spec" (dict "restartPolicy" "Never")) | nindent 4 }}
{{- end }}
