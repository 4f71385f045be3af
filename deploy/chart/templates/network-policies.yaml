{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- if not (and $policy.database $policy.kafka) }}
{{- fail "Set networkPolicy.database and networkPolicy.kafka to where those servers are, or set networkPolicy.enabled to false." }}
{{- end }}
{{- range $name := keys .Values.services | sortAlpha | concat (list "migrate") }}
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
  podSelector:
    matchLabels:
      {{- include "outlay.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if ne $name "migrate" }}
  ingress:
    - ports: [{ port: 8080 }]
      {{- if eq $name "gateway" }}
      from: {{ toJson $policy.gatewayFrom }}
      {{- else }}
      from:
        - podSelector:
            matchLabels:
              {{- include "outlay.selector" (dict "root" $ "name" "gateway") | nindent 14 }}
      {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{ port: 9090 }]
      from: {{ toJson . }}
    {{- end }}
  {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    {{- include "outlay.egress" $policy.database | indent 4 }}
    {{- if ne $name "migrate" }}
    {{- include "outlay.egress" (concat $policy.kafka (include "outlay.service" $this | fromYaml).egress) | indent 4 }}
    {{- end }}
    {{- if eq $name "gateway" }}
    - ports: [{ port: 8080 }]
      to:
        - podSelector:
            matchLabels:
              {{- include "outlay.selector" (dict "root" $) | nindent 14 }}
    {{- end }}
{{- end }}
{{- end }}
