{{- define "outlay.name" -}}
{{- ternary .Release.Name (printf "%s-outlay" .Release.Name) (contains "outlay" .Release.Name) | trunc 46 | trimSuffix "-" -}}
{{- end -}}

{{/* The rest take (dict "root" $ "name" <component>). */}}
{{- define "outlay.nameOf" -}}
{{ include "outlay.name" .root }}-{{ .name }}
{{- end -}}

{{- define "outlay.selector" -}}
app.kubernetes.io/name: outlay
app.kubernetes.io/instance: {{ .root.Release.Name }}
{{- with .name }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "outlay.metadata" -}}
name: {{ include "outlay.nameOf" . }}
labels:
  {{- include "outlay.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* A service's values over the defaults, as YAML. */}}
{{- define "outlay.service" -}}
{{ mergeOverwrite (deepCopy .root.Values.defaults) (index .root.Values.services .name) | toYaml }}
{{- end -}}

{{/* Takes $. */}}
{{- define "outlay.pod" -}}
automountServiceAccountToken: false
# Service links would be variables that begin with OUTLAY_.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* Takes $. */}}
{{- define "outlay.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* These two take (dict "secret" <name> "configMaps" (dict <volume> <ConfigMap, or empty>)). */}}
{{- define "outlay.volumes" -}}
- name: secrets
  secret: { secretName: {{ .secret | quote }}, defaultMode: 288 }
- name: tmp
  emptyDir: { sizeLimit: 2Gi }
{{- range $volume, $configMap := .configMaps }}
{{- if $configMap }}
- name: {{ $volume }}
  configMap: { name: {{ $configMap | quote }} }
{{- end }}
{{- end }}
{{- end -}}

{{- define "outlay.mounts" -}}
- { name: secrets, mountPath: /etc/outlay/secrets, readOnly: true }
- { name: tmp, mountPath: /tmp }
{{- range $volume, $configMap := .configMaps }}
{{- if $configMap }}
- { name: {{ $volume }}, mountPath: /etc/outlay/{{ $volume }}, readOnly: true }
{{- end }}
{{- end }}
{{- end -}}

{{/* Takes a list in the form of `egress`, and gives NetworkPolicy rules. */}}
{{- define "outlay.egress" -}}
{{- range . }}
- to:
    {{- if .cidr }}
    - ipBlock: { cidr: {{ .cidr | quote }}, except: {{ .except | default list | toJson }} }
    {{- else }}
    - podSelector: { matchLabels: {{ .podLabels | default dict | toJson }} }
      {{- with .namespaceLabels }}
      namespaceSelector: { matchLabels: {{ toJson . }} }
      {{- end }}
    {{- end }}
  ports:
    {{- range .ports }}
    - port: {{ . }}
    {{- end }}
{{- end }}
{{- end -}}
