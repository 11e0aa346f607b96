module driver/statsd-lock

go 1.26.0

require (
	github.com/DataDog/datadog-go v3.5.0+incompatible
	github.com/schedscope/schedscope/realworld v0.0.0
)

require github.com/stretchr/testify v1.12.1 // indirect

replace github.com/schedscope/schedscope/realworld => ../..
