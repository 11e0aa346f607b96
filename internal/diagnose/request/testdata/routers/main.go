// Command routers gets each path in its arguments from a server that routes in several ways.
package main

import (
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/gin-gonic/gin"
)

func main() {
	nothing := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	inner := http.NewServeMux()
	inner.Handle("GET /orders/{number}", nothing)
	mux := http.NewServeMux()
	mux.Handle("/v2/", http.StripPrefix("/v2", inner))
	mux.HandleFunc("/other/", func(w http.ResponseWriter, r *http.Request) {
		r.Pattern = "/other/{word}"
		nothing.ServeHTTP(w, r)
	})
	mux.Handle("/", &gin.Engine{Listed: []gin.Route{
		{Method: "POST", Path: "/users/:posted"}, {Method: "GET", Path: "/users/:name"}, {Method: "GET", Path: "/users/me"},
	}})
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, path := range os.Args[1:] {
		if _, err := http.Get(server.URL + path); err != nil {
			panic(err)
		}
	}
}
