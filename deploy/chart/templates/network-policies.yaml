{{- $policy := .Values.networkPolicy }}
{{- $single := .Values.singleProcess }}
{{- if $policy.enabled }}
{{- if not (and $policy.database (or $policy.kafka $single.enabled)) }}
{{- fail "Set networkPolicy.database and networkPolicy.kafka to where those servers are, or set networkPolicy.enabled to false." }}
{{- end }}
{{- $front := ternary "all" "gateway" $single.enabled }}
{{- $payPalCallers := ternary (list "all") (list "payment-executor" "reconciliation") $single.enabled }}
{{- $names := include "outlay.components" $ | splitList " " | concat (list "migrate") }}
{{- $simulator := include "outlay.simulatorUrl" $ }}
{{- if $simulator }}{{ $names = append $names "paypal-simulator" }}{{ end }}
{{- $pods := dict }}
{{- range append $names "" }}
{{- $_ := set $pods . (dict "podSelector" (dict "matchLabels" (include "outlay.selector" (dict "root" $ "name" .) | fromYaml))) }}
{{- end }}
{{- range $name := $names }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
  {{- if eq $name "migrate" }}
  annotations:
    # It must be there before the job runs, in a namespace that denies by default.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
  {{- end }}
spec:
  {{- get $pods $name | toYaml | nindent 2 }}
  policyTypes: [Ingress, Egress]
  {{- if eq $name "paypal-simulator" }}
  ingress:
    - ports: [{ port: 4100 }]
      from:
        {{- range $payPalCallers }}
        - {{ get $pods . | toJson }}
        {{- end }}
        {{- range $policy.simulatorFrom }}
        - {{ toJson . }}
        {{- end }}
  {{- else if ne $name "migrate" }}
  ingress:
    - ports: [{ port: 8080 }]
      {{- if ne $name $front }}
      from: [{{ get $pods "gateway" | toJson }}]
      {{- else if and $simulator $policy.gatewayFrom }}
      from: {{ append $policy.gatewayFrom (get $pods "paypal-simulator") | toJson }}
      {{- else }}
      from: {{ toJson $policy.gatewayFrom }}
      {{- end }}
    {{- with $policy.metricsFrom }}
    - ports:
        {{- range $nth, $_ := include "outlay.metricsPorts" $name | splitList " " }}
        - port: {{ add 9090 $nth }}
        {{- end }}
      from: {{ toJson . }}
    {{- end }}
  {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- if eq $name "paypal-simulator" }}
    - { ports: [{ port: 8080 }], to: [{{ get $pods $front | toJson }}] }
    {{- else }}
    {{- include "outlay.egress" $policy.database | indent 4 }}
    {{- if ne $name "migrate" }}
    {{- include "outlay.egress" (concat (ternary (list) $policy.kafka $single.enabled) (include "outlay.service" $this | fromYaml).egress) | indent 4 }}
    {{- else if $single.moveToKafka }}
    {{- include "outlay.egress" (concat $policy.kafka (include "outlay.service" (dict "root" $ "name" "all") | fromYaml).egress) | indent 4 }}
    {{- end }}
    {{- end }}
    {{- if eq $name "gateway" }}
    - { ports: [{ port: 8080 }], to: [{{ get $pods "" | toJson }}] }
    {{- end }}
    {{- if and $simulator (has $name $payPalCallers) }}
    - { ports: [{ port: 4100 }], to: [{{ get $pods "paypal-simulator" | toJson }}] }
    {{- end }}
{{- end }}
{{- end }}
