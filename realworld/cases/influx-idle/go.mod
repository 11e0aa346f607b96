module driver/influx-idle

go 1.26.0

require (
	github.com/influxdata/influxdb-client-go/v2 v2.2.0
	github.com/schedscope/schedscope/realworld v0.0.0
)

require (
	github.com/deepmap/oapi-codegen v1.3.13 // indirect
	github.com/influxdata/line-protocol v0.0.0-20200327222509-2487e7298839 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	golang.org/x/net v0.0.0-20191112182307-2180aed22343 // indirect
	gopkg.in/yaml.v2 v2.3.0 // indirect
)

replace github.com/schedscope/schedscope/realworld => ../..
