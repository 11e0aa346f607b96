module driver/tuned-bigcache

go 1.26.0

require (
	github.com/allegro/bigcache/v3 v3.1.0
	github.com/schedscope/schedscope/realworld v0.0.0
)

replace github.com/schedscope/schedscope/realworld => ../..
