{{/* Takes (dict "root" $ "role" <database role>). Without a role, each service of a single process logs in as its own. */}}
{{- define "outlay.databaseSettings" -}}
{{- $database := .root.Values.database -}}
OUTLAY_DATABASE_URL: "postgres://{{ with .role }}{{ . }}@{{ end }}{{ $database.host }}:{{ $database.port }}/{{ $database.name }}{{ if $database.tls }}?sslmode=verify-full{{ end }}"
{{- if .role }}
OUTLAY_DATABASE_PASSWORD_FILE: /etc/outlay/secrets/database-password
{{- end }}
{{- if $database.caConfigMap }}
OUTLAY_DATABASE_CA_FILE: /etc/outlay/database-ca/ca.crt
{{- end }}
{{- end -}}

{{/* Takes $, and gives as JSON the keys of a service's Secret that it needs for Kafka. */}}
{{- define "outlay.kafkaKeys" -}}
{{- $kafka := .Values.kafka }}
{{- $keys := ternary (list "kafka-certificate" "kafka-key") (list) $kafka.clientCertificate }}
{{- if and (ne $kafka.sasl "none") (not $kafka.oauth.tokenFile) }}{{ $keys = append $keys "kafka-password" }}{{ end }}
{{- toJson $keys }}
{{- end -}}

{{/* Takes $. What is the same for every service. */}}
{{- define "outlay.kafkaSettings" -}}
{{- $kafka := .Values.kafka -}}
OUTLAY_KAFKA_BROKERS: {{ join "," $kafka.brokers | quote }}
OUTLAY_KAFKA_PREFIX: {{ $kafka.prefix | quote }}
OUTLAY_KAFKA_TLS: {{ $kafka.tls | quote }}
{{- if $kafka.caConfigMap }}
OUTLAY_KAFKA_CA_FILE: /etc/outlay/kafka-ca/ca.crt
{{- end }}
{{- if ne $kafka.sasl "none" }}
OUTLAY_KAFKA_SASL_MECHANISM: {{ $kafka.sasl }}
{{- end }}
{{- if eq $kafka.sasl "oauthbearer" }}
{{- if eq (empty $kafka.oauth.url) (empty $kafka.oauth.tokenFile) }}
{{- fail "kafka.sasl is oauthbearer, so set either kafka.oauth.url or kafka.oauth.tokenFile." }}
{{- end }}
OUTLAY_KAFKA_OAUTH_URL: {{ $kafka.oauth.url | quote }}
OUTLAY_KAFKA_OAUTH_SCOPE: {{ $kafka.oauth.scope | quote }}
OUTLAY_KAFKA_OAUTH_EXTENSIONS: {{ $kafka.oauth.extensions | quote }}
OUTLAY_KAFKA_OAUTH_TOKEN_FILE: {{ $kafka.oauth.tokenFile | quote }}
{{- end }}
{{- end -}}

{{/* These take (dict "root" $ "name" <service, or all> "service" <its values>). Empty values are left out later. */}}
{{- define "outlay.sharedSettings" -}}
OUTLAY_DEPLOYMENT: {{ .root.Values.deployment | quote }}
OUTLAY_TRUSTED_KEYS_FILE: /etc/outlay/trusted-keys/trusted-keys.json
{{- if eq .name "all" }}
OUTLAY_SECRETS_DIR: /etc/outlay/services
OUTLAY_DATABASE_ROLE_PREFIX: {{ .root.Values.database.rolePrefix | quote }}
{{- end }}
{{- if .service.proxy }}
HTTPS_PROXY: {{ .service.proxy | quote }}
NO_PROXY: {{ concat (list "localhost" "127.0.0.1" ".svc" ".cluster.local") .service.noProxy | join "," | quote }}
{{- end }}
{{- end -}}

{{- define "outlay.serviceSettings" -}}
{{- $values := .root.Values -}}
{{- $runs := eq .name "all" | ternary (keys $values.services) (list .name) -}}
{{- $simulator := include "outlay.simulatorUrl" .root -}}
{{ include "outlay.sharedSettings" . }}
OUTLAY_HOST: 0.0.0.0
OUTLAY_PORT: "8080"
OUTLAY_METRICS_PORT: "9090"
OUTLAY_DRAIN_MS: "5000"
OUTLAY_MIGRATE_ON_START: "false"
{{- if eq .name "all" }}
{{ include "outlay.databaseSettings" (dict "root" .root) }}
{{- else }}
{{ include "outlay.databaseSettings" (dict "root" .root "role" (printf "%s%s" $values.database.rolePrefix (replace "-" "_" .name))) }}
{{ include "outlay.kafkaSettings" .root }}
{{- $keys := concat .service.secretKeys (list "signing-key") (include "outlay.kafkaKeys" .root | fromJsonArray) | uniq }}
{{- if and (has "kafka-password" $keys) (not (has "kafka-username" $keys)) }}
OUTLAY_KAFKA_USERNAME: outlay-{{ .name }}
{{- end }}
{{- range $keys }}
OUTLAY_{{ replace "-" "_" . | upper }}_FILE: /etc/outlay/secrets/{{ . }}
{{- end }}
{{- end }}
{{- if eq .name "gateway" }}
{{- range list "mandate-policy" "payment-executor" "ledger" "reconciliation" }}
OUTLAY_{{ replace "-" "_" . | upper }}_URL: http://{{ include "outlay.nameOf" (dict "root" $.root "name" .) }}:8080
{{- end }}
{{- end }}
{{- /* The executor has this and the webhook's id for `outlay doctor`: only its app can list the webhook. */}}
{{- if and $values.ingress.enabled (or (has "gateway" $runs) (has "payment-executor" $runs)) }}
OUTLAY_PUBLIC_URL: https://{{ $values.ingress.host }}
{{- end }}
{{- if has "gateway" $runs }}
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
{{- if and $values.separateDuties (has .name (list "all" "gateway" "mandate-policy" "reconciliation")) }}
OUTLAY_SEPARATE_DUTIES: "true"
{{- end }}
{{- if has .name (list "all" "payment-executor" "reconciliation") }}
OUTLAY_PAYPAL_ENVIRONMENT: {{ $values.paypal.environment }}
OUTLAY_PAYPAL_URL: {{ $simulator | default $values.paypal.url | quote }}
OUTLAY_PAYPAL_WEBHOOK_ID: {{ $values.paypal.webhookId | default "SIMULATORWEBHOOK1" | quote }}
{{- if $simulator }}
{{- $client := eq .name "reconciliation" | ternary "simulator-reader" "simulator-spender" }}
OUTLAY_PAYPAL_CLIENT_ID: {{ $client }}
OUTLAY_PAYPAL_CLIENT_SECRET: {{ $client }}-secret
{{- if eq .name "all" }}
OUTLAY_PAYPAL_READER_CLIENT_ID: simulator-reader
OUTLAY_PAYPAL_READER_CLIENT_SECRET: simulator-reader-secret
{{- end }}
{{- end }}
{{- end }}
{{- if has "payment-executor" $runs }}
OUTLAY_ORDER_RETURN_URL: {{ $values.paypal.returnUrl | quote }}
{{- end }}
{{- if has "ledger" $runs }}
{{- $witnesses := list }}
{{- range $values.ledger.witnesses }}{{ $witnesses = append $witnesses (printf "%s %s" .url (.key | default "") | trim) }}{{ end }}
OUTLAY_LEDGER_WITNESSES: {{ join ", " $witnesses | quote }}
{{- end }}
{{- if has "reconciliation" $runs }}
OUTLAY_PAYPAL_ACCOUNT: {{ $values.paypal.account | quote }}
OUTLAY_GO_LIVE: {{ $values.paypal.goLive | quote }}
OUTLAY_ACCOUNTING_TIME_ZONE: {{ $values.accountingTimeZone | quote }}
{{- end }}
{{- end -}}
