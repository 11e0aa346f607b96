module github.com/schedscope/schedscope/examples

go 1.26.0

require (
	github.com/prometheus/client_golang v1.25.0
	github.com/schedscope/schedscope/kit v0.0.0-20261226092719-a135fb75a815
	github.com/sony/gobreaker/v2 v2.4.0
	github.com/sourcegraph/conc v0.3.0
	golang.org/x/sync v0.25.0
	google.golang.org/grpc v1.86.0
)

require (
	github.com/beorn7/perks v1.0.1 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/munnerz/goautoneg v0.0.0-20191010083416-a7dc8b61c822 // indirect
	github.com/prometheus/client_model v0.6.3 // indirect
	github.com/prometheus/common v0.72.0 // indirect
	github.com/prometheus/procfs v0.22.0 // indirect
	golang.org/x/net v0.60.0 // indirect
	golang.org/x/sys v0.48.0 // indirect
	golang.org/x/text v0.42.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20261208174415-ec42e8b014cb // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

require (
	github.com/schedscope/schedscope/kit/grpcbreaker v0.0.0
	github.com/schedscope/schedscope/kit/promwatch v0.0.0
	go.uber.org/atomic v1.7.0 // indirect
	go.uber.org/multierr v1.9.0 // indirect
)

replace github.com/schedscope/schedscope/kit => ../kit

replace github.com/schedscope/schedscope/kit/grpcbreaker => ../kit/grpcbreaker

replace github.com/schedscope/schedscope/kit/promwatch => ../kit/promwatch
