# The name given to `outlay init`. Mandates and events are bound to it, so it never changes.
deployment: ''

image:
  # Where you pushed the image built from deploy/Dockerfile.
  repository: ''
  # The chart's appVersion by default.
  tag: ''
  # sha256:..., which is used in place of the tag.
  digest: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Labels for every object and pod.
commonLabels: {}

# A ConfigMap with the key trusted-keys.json, from the `public` folder of `outlay init`.
trustedKeysConfigMap: outlay-trusted-keys

database:
  host: ''
  port: 5432
  name: outlay
  # With `false`, connections are not encrypted.
  tls: true
  # A ConfigMap with the key ca.crt, for a certificate that no public authority signed.
  caConfigMap: ''
  rolePrefix: outlay_

kafka:
  brokers: []
  prefix: outlay.
  tls: true
  caConfigMap: ''
  # plain, scram-sha-256, scram-sha-512, oauthbearer or none. Each service logs in as outlay-<service>, with its kafka-password.
  # For another name, list kafka-username in its secretKeys.
  sasl: scram-sha-512
  # Mutual TLS, with kafka-certificate and kafka-key from each service's Secret.
  clientCertificate: false
  oauth:
    # A token endpoint, which takes that name and password as client id and secret. List it under every service's egress.
    url: ''
    scope: ''
    # Or a file that the platform keeps a token in, from extraVolumes.
    tokenFile: ''
    # name=value, with commas between.
    extensions: ''

paypal:
  # simulator, sandbox or live
  environment: sandbox
  # With `simulator`, the chart runs one, unless this names another.
  url: ''
  webhookId: ''
  # Where PayPal sends the payer of an order afterwards.
  returnUrl: ''
  # The merchant id of the account that is reconciled, and the instant from which every payment must have a decision.
  account: ''
  goLive: ''

# An identity provider, for people and for agents with tokens. List its address under the gateway's egress.
# The other OUTLAY_OIDC_* variables go in services.gateway.settings.
oidc:
  issuer: ''
  audience: ''
  # [{ claim, value, role, name }]
  roles: []
  addRoles: false
  nameClaim: ''
  groupsClaim: ''
  # The console's public client. With it, people sign in at the provider.
  clientId: ''

# Only people from the identity provider approve, and never what they had a hand in.
separateDuties: false

# Where finance's days and months begin, such as Europe/Berlin.
accountingTimeZone: ''

ledger:
  # Witnesses that cosign checkpoints: [{ url, key, egress }]. Leave out egress where the ledger has a proxy.
  witnesses: []

# One pod that runs every service, with no Kafka. It takes `defaults` and what is set here, such as serviceAccount or
# resources. From `services` it takes the Secrets, settings, proxy and egress, and the ledger's serviceAccount
# unless one is set here.
singleProcess:
  enabled: false
  # For one upgrade, with `enabled: false` and the pod stopped: the migration job moves its events to Kafka.
  moveToKafka: false
  resources:
    requests: { memory: 768Mi }
    limits: { memory: 3Gi }

# The PayPal simulator. It takes `defaults` and what is set here.
simulator:
  # Without it, a new pod has forgotten every payment, and reconciliation says so.
  persistence: { enabled: true, size: 1Gi, storageClass: '' }

# The job takes `defaults`, except podAnnotations, and what is set here.
migrations:
  enabled: true
  # The role that owns the database, and a Secret with its database-password.
  owner: outlay_owner
  secret: outlay-owner

# OUTLAY_* variables for every service. Put no secret here.
settings: {}

# Each service can override these.
defaults:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 768Mi }
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70 }
  # OUTLAY_* variables.
  settings: {}
  # What it may reach besides DNS, Postgres and Kafka: [{ cidr, except, ports }] or [{ namespaceLabels, podLabels, ports }].
  egress: []
  # An HTTP proxy for every call that leaves the cluster. List it under egress too.
  proxy: ''
  # Hosts and domains to reach without it, besides .svc and .cluster.local.
  noProxy: []
  # With `create`, each component gets an account of its own. Otherwise `name` is one that exists.
  serviceAccount: { create: false, name: '', annotations: {} }
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # One without a labelSelector spreads the component's own pods.
  topologySpreadConstraints:
    - { maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway }
  priorityClassName: ''
  # As in a pod. A variable here replaces the chart's of that name.
  extraEnv: []
  extraEnvFrom: []
  extraVolumes: []
  extraVolumeMounts: []

# Each Secret holds the service's folder from `outlay init`. A key listed in secretKeys becomes a setting:
# paypal-client-id is read as OUTLAY_PAYPAL_CLIENT_ID. signing-key and the two passwords need no listing.
services:
  gateway:
    secret: outlay-gateway
    secretKeys: [admin-key-hash]
  mandate-policy:
    secret: outlay-mandate-policy
    secretKeys: [issuer-key]
  payment-executor:
    secret: outlay-payment-executor
    secretKeys: [paypal-client-id, paypal-client-secret]
  ledger:
    secret: outlay-ledger
    secretKeys: []
    # A full verification keeps some 40 bytes a record.
    resources:
      limits: { memory: 1Gi }
  reconciliation:
    secret: outlay-reconciliation
    secretKeys: [paypal-client-id, paypal-client-secret]
    # The largest report of a closed period takes 1.2 GB, and Node gives half of the limit to its heap.
    resources:
      requests: { memory: 512Mi }
      limits: { memory: 2Gi }

networkPolicy:
  enabled: true
  # Where Postgres and Kafka are, in the form of egress. A single process needs only the first.
  database: []
  kafka: []
  # NetworkPolicy peers that may call the gateway; empty means anyone.
  gatewayFrom: []
  # Peers that may read metrics; empty means nobody.
  metricsFrom: []
  # Peers that may call the simulator, besides Outlay.
  simulatorFrom: []

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  # Statements have up to 200 MiB, and a sync or a report may take ten minutes. Raise the controller's limits here.
  annotations: {}

# These need the Prometheus Operator, and Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: false
  rules: false
  dashboard: false
  labels: {}
