{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $gateway := dict "root" $ "name" "gateway" }}
{{- $host := required "Set ingress.host." $ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "outlay.metadata" $gateway | nindent 2 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - { hosts: [{{ $host | quote }}], secretName: {{ . | quote }} }
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "outlay.nameOf" $gateway }}, port: { name: http } }
{{- end }}
