# docs/operations.md says what to do for each.
groups:
  - name: outlay
    rules:
      - alert: OutlayLedgerNotIntact
        expr: min(outlay_ledger_intact) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The ledger found a fault, or has halted.'
      - alert: OutlayServiceHalted
        expr: max by (service) (outlay_halted) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} acts on nothing, because its database may be a restored backup.'
      - alert: OutlayServiceMissing
        expr: count(count by (service) (outlay_halted)) < 5 or absent(outlay_halted)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Not all five services are reporting metrics.'
      - alert: OutlayFindingsOpen
        expr: max(outlay_findings_open) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "PayPal's records and the ledger disagree."
      - alert: OutlayPaymentsEscalated
        expr: max(outlay_payments_escalated) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'A payment needs a person to resolve it.'
      - alert: OutlayPaymentsUnknown
        expr: max(outlay_payments_unknown) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Payments may or may not have been sent.'
      - alert: OutlayApprovalsWaiting
        expr: max(outlay_approval_age_seconds) > 300
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'An approved payment has had no word from the executor for five minutes.'
      - alert: OutlayApprovalsExpiredUnsent
        expr: sum(increase(outlay_approvals_expired_unsent_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Approved payments expired before PayPal took them.'
      - alert: OutlayExecutorHalted
        expr: max(outlay_executor_halted) > 0
        labels: { severity: critical }
        annotations:
          summary: 'PayPal has payments of this deployment that its database lacks.'
      - alert: OutlayRailPaused
        expr: max(outlay_rails_paused) > 0
        labels: { severity: warning }
        annotations:
          summary: "PayPal refuses payments for the account's balance or permission."
      - alert: OutlayFeesExceeded
        expr: sum(increase(outlay_fees_exceeded_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'PayPal charged more for a payout than was reserved for its fee.'
      - alert: OutlayClockSkewed
        expr: max by (service) (abs(outlay_clock_skew_seconds)) > 30
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "A clock of {{ $labels.service }} differs from the database's."
      - alert: OutlayEventsMissing
        expr: max by (service) (outlay_consumer_holes) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The broker dropped events that {{ $labels.service }} had not read.'
      - alert: OutlayOutboxStalled
        expr: max by (service) (outlay_outbox_age_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} cannot publish its events.'
      - alert: OutlayConsumerLagging
        expr: max by (service) (outlay_consumer_lag_messages) > 10000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} is far behind its topics.'
      - alert: OutlayMessagesSetAside
        expr: max by (service) (outlay_set_aside_messages) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} could not read or apply a message.'
      - alert: OutlayCheckpointStale
        expr: max(outlay_ledger_checkpoint_age_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'New records are not covered by an anchored checkpoint.'
      - alert: OutlayWitnessFailing
        expr: max(outlay_ledger_witnesses_failing) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A witness does not cosign the ledger's checkpoints."
      - alert: OutlayCoverageStale
        expr: max(outlay_coverage_age_seconds) > 86400
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "More than a day has not been compared with PayPal's records."
      - alert: OutlayDecisionsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(outlay_decision_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'One decision in a hundred takes more than a second.'
      - alert: OutlaySpendingFrozen
        expr: max(outlay_frozen) == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: 'All spending is frozen.'
