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
  {{- with merge (deepCopy (.labels | default dict)) .root.Values.commonLabels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* Takes $, and gives the components that run Outlay's services, with spaces between. */}}
{{- define "outlay.components" -}}
{{ ternary "all" (keys .Values.services | sortAlpha | join " ") .Values.singleProcess.enabled }}
{{- end -}}

{{/* Takes $. Empty unless the chart runs the simulator. */}}
{{- define "outlay.simulatorUrl" -}}
{{- if and (eq .Values.paypal.environment "simulator") (not .Values.paypal.url) -}}
http://{{ include "outlay.nameOf" (dict "root" . "name" "paypal-simulator") }}:4100
{{- end -}}
{{- end -}}

{{/* Takes a component's name. In one process, each service has a port of its own, counted from 9090. */}}
{{- define "outlay.metricsPorts" -}}
{{ ternary "metrics metrics-1 metrics-2 metrics-3 metrics-4" "metrics" (eq . "all") }}
{{- end -}}

{{/* A component's values over the defaults, as YAML. */}}
{{- define "outlay.service" -}}
{{- $values := .root.Values }}
{{- $own := deepCopy $values.defaults }}
{{- if eq .name "all" }}
  {{- $egress := $values.singleProcess.egress | default list }}
  {{- range $name, $_ := $values.services }}
    {{- $service := include "outlay.service" (dict "root" $.root "name" $name) | fromYaml }}
    {{- $egress = concat $egress $service.egress }}
    {{- $_ := set $own "settings" (mergeOverwrite $own.settings (index $values.services $name "settings" | default dict)) }}
    {{- $_ := set $own "proxy" ($own.proxy | default $service.proxy) }}
    {{- $_ := set $own "noProxy" (concat $own.noProxy $service.noProxy | uniq) }}
    {{- /* The anchor's role trusts the ledger's account by name, before the move to Kafka and after it. */}}
    {{- if and (eq $name "ledger") $values.services.ledger.serviceAccount (not $values.singleProcess.serviceAccount) }}
      {{- $_ := set $own "serviceAccount" $service.serviceAccount }}
    {{- end }}
  {{- end }}
  {{- $own = set (mergeOverwrite $own (deepCopy $values.singleProcess)) "egress" (uniq $egress) }}
{{- else if eq .name "migrate" }}
  {{- /* A sidecar that an annotation injects would keep the job from ending, and a hook cannot share an account that the release makes. */}}
  {{- $_ := unset $own "podAnnotations" }}
  {{- if $own.serviceAccount.create }}{{ $_ := set $own.serviceAccount "name" "" }}{{ end }}
  {{- $own = mergeOverwrite $own (deepCopy $values.migrations) }}
{{- else if eq .name "paypal-simulator" }}
  {{- $own = mergeOverwrite $own (deepCopy $values.simulator) }}
{{- else }}
  {{- $own = mergeOverwrite $own (deepCopy (index $values.services .name)) }}
  {{- if eq .name "ledger" }}
    {{- range $values.ledger.witnesses }}{{ $_ := set $own "egress" (concat $own.egress (.egress | default list)) }}{{ end }}
  {{- end }}
  {{- if include "outlay.simulatorUrl" .root }}
    {{- $_ := set $own "secretKeys" (without $own.secretKeys "paypal-client-id" "paypal-client-secret") }}
  {{- end }}
{{- end }}
{{- if $own.serviceAccount.create }}
  {{- $_ := set $own.serviceAccount "name" ($own.serviceAccount.name | default (include "outlay.nameOf" .)) }}
{{- end }}
{{- toYaml $own }}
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
