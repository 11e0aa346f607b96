// Serves small JSON responses through the compressing middleware.
package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/go-chi/chi"
	"github.com/go-chi/chi/middleware"
	"github.com/schedscope/schedscope/realworld/load"
)

const clients = 4

func main() {
	orders := "[" + strings.Repeat(`{"id":1042,"state":"shipped","total":"19.90"},`, 40) + "{}]"
	router := chi.NewRouter()
	router.Use(middleware.Compress(5))
	router.Get("/orders", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, orders)
	})
	server := httptest.NewServer(router)

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	load.Run(clients, func(_, _ int) error {
		request, err := http.NewRequest(http.MethodGet, server.URL+"/orders", nil)
		if err != nil {
			return err
		}
		request.Header.Set("Accept-Encoding", "gzip") // so that the client does not unpack it
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response.Body.Close()
	})
}
