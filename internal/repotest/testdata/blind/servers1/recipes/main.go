// Recipes serves a cookbook and takes its readers' ratings.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"blind/servers1/load"
)

type recipe struct {
	Title string
	Steps []string
}

type rating struct {
	ID    string
	Stars int
}

var page = template.Must(template.New("page").Parse(
	`<h1>{{.Recipe.Title}}</h1><p>{{.Stars}} stars</p><ol>{{range .Recipe.Steps}}<li>{{.}}</li>{{end}}</ol>`))

type cookbook struct {
	client *http.Client
	db     string
	votes  chan rating

	mu    sync.Mutex
	stars map[string]int
}

func (b *cookbook) find(w http.ResponseWriter, r *http.Request) (rec recipe, ok bool) {
	err := getJSON(r.Context(), b.client, b.db+"/doc/"+r.PathValue("id"), &rec)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
	return rec, err == nil
}

func (b *cookbook) view(w http.ResponseWriter, r *http.Request) {
	rec, ok := b.find(w, r)
	if !ok {
		return
	}
	b.mu.Lock()
	stars := b.stars[r.PathValue("id")]
	b.mu.Unlock()
	page.Execute(w, map[string]any{"Recipe": rec, "Stars": stars})
}

func (b *cookbook) vote(w http.ResponseWriter, r *http.Request) {
	if _, ok := b.find(w, r); !ok {
		return
	}
	stars, _ := strconv.Atoi(r.FormValue("stars"))
	b.votes <- rating{r.PathValue("id"), stars}
	w.WriteHeader(http.StatusAccepted)
}

// tally adds up the votes and saves the totals now and then.
func (b *cookbook) tally() {
	save := time.Tick(300 * time.Millisecond)
	for {
		select {
		case v := <-b.votes:
			b.mu.Lock()
			b.stars[v.ID] += v.Stars
			b.mu.Unlock()
		case <-save:
			q := url.Values{}
			b.mu.Lock()
			totals := maps.Clone(b.stars)
			b.mu.Unlock()
			for id, n := range totals {
				q.Set(id, strconv.Itoa(n))
			}
			var ok bool
			if err := getJSON(context.Background(), b.client, b.db+"/bulk?"+q.Encode(), &ok); err != nil {
				log.Print(err)
			}
		}
	}
}

// databaseStandIn plays the document database, which would be another process.
func databaseStandIn() string {
	mux := http.NewServeMux()
	mux.HandleFunc("/doc/{id}", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(10*time.Millisecond + rand.N(time.Millisecond))
		json.NewEncoder(w).Encode(recipe{"Dish " + r.PathValue("id"), slices.Repeat([]string{"Chop, stir & taste."}, 10)})
	})
	mux.HandleFunc("/bulk", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(60 * time.Millisecond)
		fmt.Fprint(w, true)
	})
	return load.Serve(mux)
}

func main() {
	b := &cookbook{client: load.Client(), db: databaseStandIn(), votes: make(chan rating, 512), stars: map[string]int{}}
	go b.tally()
	stats := load.NewStats("view", "vote")
	mux := http.NewServeMux()
	mux.HandleFunc("GET /dishes/{id}/view", b.view)
	mux.HandleFunc("POST /dishes/{id}/vote", b.vote)
	base, user := load.Serve(timing(stats, mux)), load.Client()
	load.Run(
		load.Stream{Rate: 260, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/dishes/%d/view", base, i%40))
		}},
		load.Stream{Rate: 150, Do: func(i int) error {
			return load.Send(user, "POST", fmt.Sprintf("%s/dishes/%d/vote?stars=%d", base, i%40, 1+i%5))
		}},
	)
	stats.Print()
}

func timing(stats *load.Stats, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer stats.Since(r.URL.Path, time.Now())
		next.ServeHTTP(w, r)
	})
}

func getJSON(ctx context.Context, c *http.Client, url string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return json.Unmarshal(body, out)
}
