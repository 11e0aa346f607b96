module driver/tuned-chi

go 1.26.0

require (
	github.com/go-chi/chi/v5 v5.2.3
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
