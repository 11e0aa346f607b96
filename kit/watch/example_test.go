package watch_test

import (
	"database/sql"
	"log"
	"net/http"

	"github.com/schedscope/schedscope/kit/watch"
)

func Example() {
	w, err := watch.Start(watch.Config{Evidence: watch.Evidence{Dir: "/var/tmp/checkout-stalls"}})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Stop()
	http.Handle("GET /debug/watch", w)
}

func ExampleConfig() {
	var db *sql.DB
	w, err := watch.Start(watch.Config{
		Rules:  append(watch.DefaultRules(), watch.Rule{Signal: watch.Goroutines, Adaptive: &watch.Adaptive{}}),
		Gauges: map[watch.Signal]func() float64{"db_connections": func() float64 { return float64(db.Stats().InUse) }},
		Limits: map[watch.Signal]float64{"db_connections": 50, watch.Goroutines: 20_000},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Stop()
}
