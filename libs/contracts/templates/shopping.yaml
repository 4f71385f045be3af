# An agent that buys small things from shops that you list.
agent: office-buyer # the name of its key
currency: EUR
maxPerPayment: '40.00'
maxTotal: '500.00'
approvalAbove: '25.00' # a person approves more than this to one shop in 24 hours
requireEvidence: true # the price and the shop must occur in what the agent read
timeZone: Europe/Berlin
limits:
  - period: day
    maxAmount: '50.00'
    maxCount: 5
payees:
  - id: bookshop
    name: The Corner Bookshop
    rail: order # a person confirms each order at PayPal, and the shop pays the fee
    account: shop@example.com
audiences: [office]
intents: [purchase]
validFrom: THIS_YEAR-01-01T00:00:00Z
validUntil: NEXT_YEAR-12-31T23:59:59Z
