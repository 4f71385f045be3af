{{/* Takes (dict "root" $ "role" <database role>). */}}
{{- define "outlay.databaseSettings" -}}
{{- $database := .root.Values.database -}}
OUTLAY_DATABASE_URL: "postgres://{{ .role }}@{{ $database.host }}:{{ $database.port }}/{{ $database.name }}{{ if $database.tls }}?sslmode=verify-full{{ end }}"
OUTLAY_DATABASE_PASSWORD_FILE: /etc/outlay/secrets/database-password
{{- if $database.caConfigMap }}
OUTLAY_DATABASE_CA_FILE: /etc/outlay/database-ca/ca.crt
{{- end }}
{{- end -}}

{{/* Takes (dict "root" $ "name" <service> "service" <its values>). Empty values are left out later. */}}
{{- define "outlay.serviceSettings" -}}
{{- $values := .root.Values -}}
{{ include "outlay.databaseSettings" (dict "root" .root "role" (printf "%s%s" $values.database.rolePrefix (replace "-" "_" .name))) }}
OUTLAY_DEPLOYMENT: {{ $values.deployment | quote }}
OUTLAY_HOST: 0.0.0.0
OUTLAY_PORT: "8080"
OUTLAY_METRICS_PORT: "9090"
OUTLAY_DRAIN_MS: "5000"
OUTLAY_MIGRATE_ON_START: "false"
OUTLAY_TRUSTED_KEYS_FILE: /etc/outlay/trusted-keys/trusted-keys.json
OUTLAY_KAFKA_BROKERS: {{ join "," $values.kafka.brokers | quote }}
OUTLAY_KAFKA_PREFIX: {{ $values.kafka.prefix | quote }}
OUTLAY_KAFKA_TLS: {{ $values.kafka.tls | quote }}
{{- if $values.kafka.caConfigMap }}
OUTLAY_KAFKA_CA_FILE: /etc/outlay/kafka-ca/ca.crt
{{- end }}
{{- if ne $values.kafka.sasl "none" }}
OUTLAY_KAFKA_SASL_MECHANISM: {{ $values.kafka.sasl }}
OUTLAY_KAFKA_USERNAME: outlay-{{ .name }}
OUTLAY_KAFKA_PASSWORD_FILE: /etc/outlay/secrets/kafka-password
{{- end }}
{{- range append .service.secretKeys "signing-key" | uniq }}
OUTLAY_{{ replace "-" "_" . | upper }}_FILE: /etc/outlay/secrets/{{ . }}
{{- end }}
{{- if .service.proxy }}
HTTPS_PROXY: {{ .service.proxy | quote }}
NO_PROXY: localhost,127.0.0.1,.svc,.cluster.local
{{- end }}
{{- if eq .name "gateway" }}
{{- range list "mandate-policy" "payment-executor" "ledger" "reconciliation" }}
OUTLAY_{{ replace "-" "_" . | upper }}_URL: http://{{ include "outlay.nameOf" (dict "root" $.root "name" .) }}:8080
{{- end }}
{{- if $values.ingress.enabled }}
OUTLAY_PUBLIC_URL: https://{{ $values.ingress.host }}
{{- end }}
{{- with $values.oidc }}
OUTLAY_OIDC_ISSUER: {{ .issuer | quote }}
OUTLAY_OIDC_AUDIENCE: {{ .audience | quote }}
OUTLAY_OIDC_ROLES: {{ empty .roles | ternary "" (toJson .roles) | quote }}
OUTLAY_OIDC_ADD_ROLES: {{ .addRoles }}
OUTLAY_OIDC_NAME_CLAIM: {{ .nameClaim | quote }}
OUTLAY_OIDC_GROUPS_CLAIM: {{ .groupsClaim | quote }}
OUTLAY_OIDC_CLIENT_ID: {{ .clientId | quote }}
{{- end }}
{{- end }}
{{- if and $values.separateDuties (has .name (list "gateway" "mandate-policy" "reconciliation")) }}
OUTLAY_SEPARATE_DUTIES: "true"
{{- end }}
{{- if has .name (list "payment-executor" "reconciliation") }}
OUTLAY_PAYPAL_ENVIRONMENT: {{ $values.paypal.environment }}
OUTLAY_PAYPAL_URL: {{ $values.paypal.url | quote }}
{{- end }}
{{- if eq .name "reconciliation" }}
OUTLAY_PAYPAL_WEBHOOK_ID: {{ $values.paypal.webhookId | quote }}
OUTLAY_PAYPAL_ACCOUNT: {{ $values.paypal.account | quote }}
OUTLAY_GO_LIVE: {{ $values.paypal.goLive | quote }}
OUTLAY_WITHDRAWALS: {{ $values.paypal.withdrawals | quote }}
OUTLAY_ACCOUNTING_TIME_ZONE: {{ $values.accountingTimeZone | quote }}
{{- end }}
{{- end -}}

{{/* Takes a dict of variables. */}}
{{- define "outlay.env" -}}
{{- range $name, $value := . }}
{{- if $value }}
- { name: {{ $name }}, value: {{ $value | quote }} }
{{- end }}
{{- end }}
{{- end -}}
