package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	"example.com/dumps/drive"
)

func main() {
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		time.Sleep(100 * time.Millisecond)
	}))
	slots := make(chan struct{}, 2)
	drive.Saturate(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		slots <- struct{}{}
		defer func() { <-slots }()
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		request, _ := http.NewRequestWithContext(ctx, "GET", upstream.URL, nil)
		if response, err := upstream.Client().Do(request); err == nil {
			response.Body.Close()
		}
	}), 16, "/")
}
