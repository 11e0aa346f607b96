module driver/statsd-packets

go 1.26.0

require (
	github.com/DataDog/datadog-go v2.2.0+incompatible
	github.com/schedscope/schedscope/realworld v0.0.0
)

require github.com/stretchr/testify v1.12.1 // indirect

replace github.com/schedscope/schedscope/realworld => ../..
