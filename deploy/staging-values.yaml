# One process on Postgres alone, paying the simulator, which the chart runs too. Addresses and names are examples.
deployment: staging
image:
  repository: images.example.com/outlay
database:
  host: postgres.example.com
singleProcess:
  enabled: true
paypal:
  environment: simulator
networkPolicy:
  database: [{ cidr: 192.0.2.10/32, ports: [5432] }]
ingress:
  enabled: true
  host: outlay-staging.example.com
  tlsSecret: outlay-tls
