package outlay

mandate := {
	"cap": 40, "currency": "EUR", "payees": {"bookshop"}, "audiences": {"office"}, "intents": {"purchase"},
	"from": 1577836800000000000, "until": 4102444800000000000,
}

within_cap if {
	to_number(input.amount) > 0
	to_number(input.amount) <= mandate.cap
}

within_window if {
	time.now_ns() >= mandate.from
	time.now_ns() <= mandate.until
}

decision := {"verdict": "DENY", "rule": "amount"} if not within_cap

else := {"verdict": "DENY", "rule": "payee"} if not mandate.payees[input.payee]

else := {"verdict": "DENY", "rule": "audience"} if not mandate.audiences[input.audience]

else := {"verdict": "DENY", "rule": "currency"} if input.currency != mandate.currency

else := {"verdict": "DENY", "rule": "window"} if not within_window

else := {"verdict": "DENY", "rule": "intent"} if not mandate.intents[input.intent]

else := {"verdict": "ALLOW"}
