module driver/chi-compress

go 1.26.0

require (
	github.com/go-chi/chi v4.0.2+incompatible
	github.com/schedscope/schedscope/realworld v0.0.0
)

require golang.org/x/net v0.65.0 // indirect

replace github.com/schedscope/schedscope/realworld => ../..
