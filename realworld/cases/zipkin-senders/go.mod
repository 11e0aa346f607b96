module driver/zipkin-senders

go 1.26.0

require (
	github.com/openzipkin/zipkin-go v0.1.6
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
