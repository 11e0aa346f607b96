module driver/deadline-leak

go 1.26.0

require (
	github.com/eapache/go-resiliency v1.2.0
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
