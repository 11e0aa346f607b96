module driver/puddle-close

go 1.26.0

require (
	github.com/jackc/puddle v1.1.3
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
