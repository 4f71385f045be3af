# Values for a sandbox installation with everything switched on. Addresses and names are examples.
deployment: finance-eu
image:
  repository: images.example.com/outlay
database:
  host: postgres.example.com
  caConfigMap: postgres-ca
kafka:
  brokers: ['kafka.example.com:9093']
  caConfigMap: kafka-ca
paypal:
  environment: sandbox
  webhookId: 0EXAMPLE000000000
  account: EXAMPLE234567
  goLive: '2027-01-01T00:00:00Z'
  returnUrl: https://intranet.example.com/paid
services:
  gateway:
    autoscaling: { enabled: true }
    settings:
      OUTLAY_NOTIFICATION_HOSTS: hooks.slack.com
    proxy: &proxy http://proxy.example.com:3128
    egress: &to-proxy [{ cidr: 192.0.2.30/32, ports: [3128] }]
  payment-executor:
    proxy: *proxy
    egress: *to-proxy
  reconciliation:
    proxy: *proxy
    egress: *to-proxy
  ledger:
    serviceAccount:
      create: true
      annotations: { eks.amazonaws.com/role-arn: 'arn:aws:iam::123456789012:role/outlay-anchor' }
    settings:
      OUTLAY_LEDGER_ANCHOR: https://s3.example.com/outlay-anchor/finance-eu
    proxy: *proxy
    egress: *to-proxy
networkPolicy:
  database: [{ cidr: 192.0.2.10/32, ports: [5432] }]
  kafka: [{ namespaceLabels: { kubernetes.io/metadata.name: kafka }, ports: [9093] }]
  metricsFrom:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }
ingress:
  enabled: true
  host: outlay.example.com
  tlsSecret: outlay-tls
monitoring: { serviceMonitor: true, rules: true, dashboard: true }
