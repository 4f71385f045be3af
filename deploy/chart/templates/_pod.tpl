{{/*
A pod's template. Takes (dict "root" $ "name" <component> "service" <its values> "settings" <variables>
"container" <more of the container> "files" <from outlay.files> "spec" <more of the pod>).
*/}}
{{- define "outlay.pod" -}}
{{- $service := .service }}
{{- $image := .root.Values.image }}
{{- $selector := include "outlay.selector" . | fromYaml -}}
metadata:
  labels: {{ merge (deepCopy $selector) $service.podLabels .root.Values.commonLabels | toJson }}
  annotations: {{ $service.podAnnotations | default dict | toJson }}
spec:
  {{- toYaml .spec | nindent 2 }}
  {{- with $service.serviceAccount.name }}
  serviceAccountName: {{ . | quote }}
  {{- end }}
  # Outlay never calls Kubernetes. A workload identity brings a token of its own.
  automountServiceAccountToken: false
  # Service links would be variables that begin with OUTLAY_.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
    seccompProfile: { type: RuntimeDefault }
  {{- with $image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ . | quote }}
    {{- end }}
  {{- end }}
  {{- with $service.priorityClassName }}
  priorityClassName: {{ . | quote }}
  {{- end }}
  nodeSelector: {{ toJson $service.nodeSelector }}
  tolerations: {{ toJson $service.tolerations }}
  {{- with $service.affinity }}
  affinity: {{ toJson . }}
  {{- end }}
  {{- with $service.topologySpreadConstraints }}
  topologySpreadConstraints:
    {{- range . }}
    - {{ hasKey . "labelSelector" | ternary . (set (deepCopy .) "labelSelector" (dict "matchLabels" $selector)) | toJson }}
    {{- end }}
  {{- end }}
  containers:
    - name: {{ .name }}
      image: "{{ $image.repository }}{{ if $image.digest }}@{{ $image.digest }}{{ else }}:{{ $image.tag | default .root.Chart.AppVersion }}{{ end }}"
      imagePullPolicy: {{ $image.pullPolicy }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      {{- toYaml .container | nindent 6 }}
      {{- $settings := deepCopy .settings }}
      {{- range $service.extraEnv }}{{ $settings = omit $settings .name (printf "%s_FILE" .name) (trimSuffix "_FILE" .name) }}{{ end }}
      env:
        {{- range $name, $value := $settings }}
        {{- if $value }}
        - { name: {{ $name }}, value: {{ $value | quote }} }
        {{- end }}
        {{- end }}
        {{- range $service.extraEnv }}
        - {{ toJson . }}
        {{- end }}
      {{- with $service.extraEnvFrom }}
      envFrom: {{ toJson . }}
      {{- end }}
      resources: {{ toJson $service.resources }}
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
        {{- range $volume, $_ := .files }}
        - {{ eq $volume "data" | ternary (dict "mountPath" "/data") (dict "mountPath" (printf "/etc/outlay/%s" $volume) "readOnly" true) | merge (dict "name" $volume) | toJson }}
        {{- end }}
        {{- range $service.extraVolumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: { sizeLimit: 2Gi } }
    {{- range $volume, $source := .files }}
    - {{ merge (dict "name" $volume) $source | toJson }}
    {{- end }}
    {{- range $service.extraVolumes }}
    - {{ toJson . }}
    {{- end }}
{{- end -}}

{{/* Volumes by name, as YAML. Takes (dict "root" $ "secret" <name, or empty> "keys" <bool> "kafka" <bool> "allSecrets" <bool>). */}}
{{- define "outlay.files" -}}
{{- $values := .root.Values }}
{{- with .secret }}
secrets: { secret: { secretName: {{ . | quote }}, defaultMode: 288 } }
{{- end }}
{{- with $values.database.caConfigMap }}
database-ca: { configMap: { name: {{ . | quote }} } }
{{- end }}
{{- if .keys }}
trusted-keys: { configMap: { name: {{ $values.trustedKeysConfigMap | quote }} } }
{{- end }}
{{- if and .kafka $values.kafka.caConfigMap }}
kafka-ca: { configMap: { name: {{ $values.kafka.caConfigMap | quote }} } }
{{- end }}
{{- if .allSecrets }}
services:
  projected:
    defaultMode: 288
    sources:
      {{- range $name, $_ := $values.services }}
      {{- $service := include "outlay.service" (dict "root" $.root "name" $name) | fromYaml }}
      {{- $keys := concat $service.secretKeys (list "signing-key" "database-password") }}
      {{- if $.kafka }}{{ $keys = concat $keys (include "outlay.kafkaKeys" $.root | fromJsonArray) }}{{ end }}
      - secret:
          name: {{ $service.secret | quote }}
          items:
            {{- range uniq $keys }}
            - { key: {{ . }}, path: {{ $name }}/{{ . }} }
            {{- end }}
      {{- end }}
{{- end }}
{{- end -}}

{{/* Takes the path that says whether it is ready. */}}
{{- define "outlay.probes" -}}
startupProbe:
  httpGet: { path: /healthz, port: http }
  periodSeconds: 2
  failureThreshold: 90
livenessProbe:
  httpGet: { path: /healthz, port: http }
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: { path: {{ . }}, port: http }
  periodSeconds: 5
  timeoutSeconds: 3
{{- end -}}
