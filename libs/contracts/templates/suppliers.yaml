# An agent that pays suppliers' invoices. Have it send "invoice": each number is paid once, however it is spelled.
agent: accounts-payable # the name of its key
currency: EUR
maxPerPayment: '2500.00' # what the supplier gets
maxTotal: '50000.00' # this and the limits include PayPal's fees
approvalAbove: '1000.00' # a person approves more than this to one supplier in 24 hours
requireEvidence: true # the amount, the supplier and the number must occur in the invoice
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
