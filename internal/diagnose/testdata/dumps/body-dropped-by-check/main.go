package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	_ "example.com/dumps/drive"
)

func checked(response *http.Response, err error) (*http.Response, error) { // root
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status) // root
	}
	return response, nil
}

func fetch(address string) {
	response, err := checked(http.Get(address))
	if err != nil {
		return
	}
	response.Body.Close()
}

func main() {
	address := httptest.NewServer(http.NotFoundHandler()).URL
	for range time.Tick(30 * time.Millisecond) {
		fetch(address)
	}
}
