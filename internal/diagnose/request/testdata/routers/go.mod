module routers

go 1.26.0

require github.com/gin-gonic/gin v1.0.0

replace github.com/gin-gonic/gin => ./gin
