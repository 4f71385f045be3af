{{- range $name, $_ := .Values.services }}
{{- $this := dict "root" $ "name" $name }}
{{- $service := include "outlay.service" $this | fromYaml }}
{{- $settings := include "outlay.serviceSettings" (dict "root" $ "name" $name "service" $service) | fromYaml }}
{{- $configMaps := dict "trusted-keys" $.Values.trustedKeysConfigMap "database-ca" $.Values.database.caConfigMap "kafka-ca" $.Values.kafka.caConfigMap }}
{{- $files := dict "secret" $service.secret "configMaps" $configMaps }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "outlay.metadata" $this | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "outlay.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "outlay.selector" $this | nindent 8 }}
      annotations: {{ toJson $service.podAnnotations }}
    spec:
      {{- include "outlay.pod" $ | nindent 6 }}
      terminationGracePeriodSeconds: 60
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "outlay.selector" $this | nindent 14 }}
      containers:
        - name: {{ $name }}
          {{- include "outlay.container" $ | nindent 10 }}
          args: [serve, {{ $name }}]
          env:
            {{- include "outlay.env" (mergeOverwrite $settings $.Values.settings $service.settings) | indent 12 }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: metrics, containerPort: 9090 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          resources: {{ toJson $service.resources }}
          volumeMounts:
            {{- include "outlay.mounts" $files | nindent 12 }}
      volumes:
        {{- include "outlay.volumes" $files | nindent 8 }}
{{- end }}
