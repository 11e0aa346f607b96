module driver/tuned-pgzip

go 1.26.0

require (
	github.com/klauspost/pgzip v1.2.6
	github.com/schedscope/schedscope/realworld v0.0.0
)

require github.com/klauspost/compress v1.21.0 // indirect

replace github.com/schedscope/schedscope/realworld => ../..
