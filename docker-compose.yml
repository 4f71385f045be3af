# The five services on Postgres and Kafka, paying the PayPal simulator:
#   docker compose up --build --wait
#   docker compose run --rm --no-deps --entrypoint cat init /secrets/admin-key
# Keys and database passwords are generated on the first start, and each service sees only its own.
name: outlay

x-outlay: &outlay
  image: outlay:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-server: &server
  <<: *outlay
  restart: unless-stopped
  stop_grace_period: 30s

x-service: &service
  <<: *server
  depends_on:
    migrate: { condition: service_completed_successfully }
    kafka: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    timeout: 5s
    start_period: 60s

x-settings: &settings
  OUTLAY_DEPLOYMENT: compose
  OUTLAY_TRUSTED_KEYS_FILE: /secrets/public/trusted-keys.json
  OUTLAY_MIGRATE_ON_START: 'false'
  OUTLAY_KAFKA_BROKERS: kafka:9092
  OUTLAY_PORT: '8080'
  OUTLAY_METRICS_PORT: '9090'

x-paypal: &paypal
  OUTLAY_PAYPAL_ENVIRONMENT: simulator
  OUTLAY_PAYPAL_URL: http://paypal-simulator:4100

x-all-secrets: &all-secrets
  - admin-key:/secrets
  - public-keys:/secrets/public
  - owner-secrets:/secrets/owner
  - gateway-secrets:/secrets/gateway
  - policy-secrets:/secrets/mandate-policy
  - executor-secrets:/secrets/payment-executor
  - ledger-secrets:/secrets/ledger
  - reconciliation-secrets:/secrets/reconciliation

services:
  init:
    <<: *outlay
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [init, --deployment, compose, --out, /secrets]
    volumes: *all-secrets

  postgres:
    image: postgres:17.6
    restart: unless-stopped
    depends_on:
      init: { condition: service_completed_successfully }
    environment:
      POSTGRES_DB: outlay
      POSTGRES_PASSWORD_FILE: /secrets/owner/database-password
    volumes: ['postgres:/var/lib/postgresql/data', 'owner-secrets:/secrets/owner:ro']
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 60s

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: '1'
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1'
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, 'kafka:9092']
      interval: 15s
      timeout: 15s
      start_period: 90s

  migrate:
    <<: *outlay
    command: [migrate, --create-roles, /secrets]
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      OUTLAY_DATABASE_URL: postgres://postgres@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/owner/database-password
    volumes: *all-secrets

  paypal-simulator:
    <<: *server
    command: [serve, paypal-simulator]
    depends_on:
      init: { condition: service_completed_successfully }
    environment:
      OUTLAY_PORT: '4100'
      OUTLAY_SIMULATOR_DATA_DIR: /data/simulator
      OUTLAY_SIMULATOR_PUBLIC_URL: http://paypal-simulator:4100
      OUTLAY_SIMULATOR_WEBHOOK_URL: http://gateway:8080/webhooks/paypal
    ports: ['127.0.0.1:4100:4100']
    volumes: ['simulator:/data']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4100/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *settings
      OUTLAY_DATABASE_URL: postgres://outlay_gateway@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/gateway/database-password
      OUTLAY_SIGNING_KEY_FILE: /secrets/gateway/signing-key
      OUTLAY_ADMIN_KEY_HASH_FILE: /secrets/gateway/admin-key-hash
      OUTLAY_MANDATE_POLICY_URL: http://mandate-policy:8080
      OUTLAY_PAYMENT_EXECUTOR_URL: http://payment-executor:8080
      OUTLAY_LEDGER_URL: http://ledger:8080
      OUTLAY_RECONCILIATION_URL: http://reconciliation:8080
    ports: ['127.0.0.1:8080:8080']
    volumes: ['public-keys:/secrets/public:ro', 'gateway-secrets:/secrets/gateway:ro']

  mandate-policy:
    <<: *service
    command: [serve, mandate-policy]
    environment:
      <<: *settings
      OUTLAY_DATABASE_URL: postgres://outlay_mandate_policy@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/mandate-policy/database-password
      OUTLAY_SIGNING_KEY_FILE: /secrets/mandate-policy/signing-key
      OUTLAY_ISSUER_KEY_FILE: /secrets/mandate-policy/issuer-key
    volumes: ['public-keys:/secrets/public:ro', 'policy-secrets:/secrets/mandate-policy:ro']

  payment-executor:
    <<: *service
    command: [serve, payment-executor]
    environment:
      <<: [*settings, *paypal]
      OUTLAY_DATABASE_URL: postgres://outlay_payment_executor@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/payment-executor/database-password
      OUTLAY_SIGNING_KEY_FILE: /secrets/payment-executor/signing-key
      OUTLAY_PAYPAL_CLIENT_ID: simulator-spender
      OUTLAY_PAYPAL_CLIENT_SECRET: simulator-spender-secret
    volumes: ['public-keys:/secrets/public:ro', 'executor-secrets:/secrets/payment-executor:ro']

  ledger:
    <<: *service
    command: [serve, ledger]
    environment:
      <<: *settings
      OUTLAY_DATABASE_URL: postgres://outlay_ledger@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/ledger/database-password
      OUTLAY_SIGNING_KEY_FILE: /secrets/ledger/signing-key
      OUTLAY_LEDGER_ANCHOR: /data/anchor
    volumes: ['public-keys:/secrets/public:ro', 'ledger-secrets:/secrets/ledger:ro', 'anchor:/data']

  reconciliation:
    <<: *service
    command: [serve, reconciliation]
    environment:
      <<: [*settings, *paypal]
      OUTLAY_DATABASE_URL: postgres://outlay_reconciliation@postgres:5432/outlay
      OUTLAY_DATABASE_PASSWORD_FILE: /secrets/reconciliation/database-password
      OUTLAY_SIGNING_KEY_FILE: /secrets/reconciliation/signing-key
      OUTLAY_PAYPAL_CLIENT_ID: simulator-reader
      OUTLAY_PAYPAL_CLIENT_SECRET: simulator-reader-secret
      OUTLAY_PAYPAL_WEBHOOK_ID: SIMULATORWEBHOOK1
    volumes: ['public-keys:/secrets/public:ro', 'reconciliation-secrets:/secrets/reconciliation:ro']
    # Statements wait here while they are read.
    tmpfs: ['/tmp:size=1g']

volumes:
  postgres:
  kafka:
  simulator:
  anchor:
  admin-key:
  public-keys:
  owner-secrets:
  gateway-secrets:
  policy-secrets:
  executor-secrets:
  ledger-secrets:
  reconciliation-secrets:
