module driver/sentry-bodies

go 1.26.0

require (
	github.com/getsentry/sentry-go v0.9.0
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
