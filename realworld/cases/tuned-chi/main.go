// Serves JSON through net/http and chi to clients that keep their connections.
package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/go-chi/chi/v5"
	"github.com/schedscope/schedscope/realworld/load"
)

const clients = 4

func main() {
	document := make([]byte, 64<<10)
	router := chi.NewRouter()
	router.Get("/documents/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"id":%q,"sha256":"%x"}`, chi.URLParam(r, "id"), sha256.Sum256(document))
	})
	server := httptest.NewServer(router)

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	load.Run(clients, func(_, call int) error {
		response, err := client.Get(fmt.Sprint(server.URL, "/documents/", call))
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response.Body.Close()
	})
}
