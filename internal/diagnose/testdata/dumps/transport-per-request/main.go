package main

import (
	"net/http"
	"net/http/httptest"

	"example.com/dumps/drive"
)

func newClient() *http.Client {
	transport := &http.Transport{}
	return &http.Client{Transport: transport}
}

func main() {
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).URL
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if response, err := newClient().Get(upstream); err == nil { // root
			response.Body.Close()
		}
	}), "/")
}
