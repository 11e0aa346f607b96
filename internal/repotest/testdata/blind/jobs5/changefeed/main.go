// Changefeed follows a service's change log to its end.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

type Page struct {
	Changes []int  `json:"changes"`
	Next    string `json:"next"`
}

func fetch(c *retryablehttp.Client, url string) (p Page, err error) {
	resp, err := c.Get(url)
	if err != nil {
		return p, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return p, err
	}
	err = json.Unmarshal(body, &p)
	return p, err
}

// service stands in for the remote API, whose cursors are opaque.
func service() http.Handler {
	pages := map[string]Page{}
	cursor := "start"
	for i := range 70 {
		p := Page{Changes: []int{i, i * 3, i * i}}
		if i < 69 {
			p.Next = fmt.Sprintf("%x", sha256.Sum256([]byte(cursor)))
		}
		pages[cursor], cursor = p, p.Next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond)
		json.NewEncoder(w).Encode(pages[r.FormValue("cursor")])
	})
}

func main() {
	srv := httptest.NewServer(service())
	defer srv.Close()
	c := retryablehttp.NewClient()
	c.Logger = nil
	c.RetryWaitMin = 500 * time.Millisecond

	sum := 0
	for cursor := "start"; cursor != ""; {
		p, err := fetch(c, srv.URL+"/changes?cursor="+cursor)
		if err != nil {
			log.Fatal(err)
		}
		for _, v := range p.Changes {
			sum += v
		}
		cursor = p.Next
	}
	fmt.Println("sum:", sum)
}
