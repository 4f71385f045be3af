{{- $names := include "outlay.components" $ | splitList " " }}
{{- if include "outlay.simulatorUrl" $ }}{{ $names = append $names "paypal-simulator" }}{{ end }}
{{- if .Values.migrations.enabled }}{{ $names = append $names "migrate" }}{{ end }}
{{- $made := dict }}
{{- range $name := $names }}
{{- $this := dict "root" $ "name" $name }}
{{- $account := (include "outlay.service" $this | fromYaml).serviceAccount }}
{{- if and $account.create (not (hasKey $made $account.name)) }}
{{- $_ := set $made $account.name true }}
{{- $annotations := $account.annotations }}
{{- if eq $name "migrate" }}
{{- $annotations = merge (dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-weight" "-1") $annotations }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{ merge (dict "name" $account.name "annotations" $annotations) (include "outlay.metadata" $this | fromYaml) | toJson }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
