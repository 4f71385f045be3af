# An agent that pays suppliers' invoices. Have it send "invoice", so that each is paid once.
agent: accounts-payable # the name of its key
currency: EUR
maxPerPayment: '2500.00'
maxTotal: '50000.00'
approvalAbove: '1000.00' # a person approves anything larger
requireEvidence: true # the amount and the supplier must occur in the invoice
timeZone: Europe/Berlin
limits:
  - period: month
    maxAmount: '10000.00'
payees:
  - id: print-works
    name: Example Print Works
    rail: payout # unattended
    account: billing@print.example.com
  - id: couriers
    name: Example Couriers
    rail: payout
    account: accounts@couriers.example.com
audiences: [operations]
intents: [invoice]
validFrom: THIS_YEAR-01-01T00:00:00Z
validUntil: NEXT_YEAR-12-31T23:59:59Z
