module driver/toml-lexer

go 1.26.0

require (
	github.com/pelletier/go-toml v1.0.0
	github.com/schedscope/schedscope/realworld v0.0.0
)

require (
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/pelletier/go-buffruneio v0.2.0 // indirect
)

replace github.com/schedscope/schedscope/realworld => ../..
