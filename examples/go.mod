module github.com/schedscope/schedscope/examples

go 1.26.0

require (
	github.com/schedscope/schedscope/kit v0.0.0
	github.com/sourcegraph/conc v0.3.0
	golang.org/x/sync v0.25.0
)

require (
	go.uber.org/atomic v1.7.0 // indirect
	go.uber.org/multierr v1.9.0 // indirect
)

replace github.com/schedscope/schedscope/kit => ../kit
