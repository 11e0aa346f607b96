package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"time"

	_ "example.com/dumps/drive"
)

type doer interface {
	Do(*http.Request) (*http.Response, error)
}

type api struct {
	via  doer
	base string
}

func (a api) send(path string) (*http.Response, error) {
	request, _ := http.NewRequest("GET", a.base+path, nil)
	return a.via.Do(request)
}

func (a api) price() (price int, err error) {
	res, err := a.send("/price") // root
	if err != nil {
		return 0, err
	}
	if res.StatusCode != http.StatusOK {
		return 0, errors.New(res.Status) // root
	}
	defer res.Body.Close()
	return price, json.NewDecoder(res.Body).Decode(&price)
}

func main() {
	a := api{http.DefaultClient, httptest.NewServer(http.NotFoundHandler()).URL}
	for range time.Tick(30 * time.Millisecond) {
		a.price()
	}
}
