# A support agent that refunds payments which your account has received.
agent: support-agent # the name of its key
currency: USD
maxPerPayment: '200.00'
maxTotal: '5000.00'
approvalAbove: '50.00' # a person approves more than this from one capture in 24 hours
repeatWindow: P1D # the same amount from the same capture is refused for a day, unless the agent sends "repeats"
limits:
  - rolling: PT1H # slows down a run that has gone wrong
    maxCount: 20
  - period: week
    maxAmount: '1000.00'
payees:
  - id: customers
    name: Customers
    rail: refund
    anyCapture: true # or list the capture ids under "captures"
audiences: [support]
intents: [refund]
validFrom: THIS_YEAR-01-01T00:00:00Z
validUntil: NEXT_YEAR-12-31T23:59:59Z
