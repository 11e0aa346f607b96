package watch_test

import (
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/schedscope/schedscope/kit/watch"
)

func Example() {
	events := make(chan watch.Event, 1)
	inUse := func() float64 { return 48 } // such as float64(db.Stats().InUse)
	w, err := watch.Start(watch.Config{
		Gauges:  map[watch.Signal]func() float64{"db_connections": inUse},
		Rules:   []watch.Rule{{Signal: "db_connections", Above: 40}},
		Logger:  slog.New(slog.DiscardHandler),
		OnEvent: func(e watch.Event) { events <- e },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Stop()
	fmt.Println((<-events).Message)
	// Output: db_connections is 48, above 40
}

func ExampleConfig() {
	w, err := watch.Start(watch.Config{
		Rules:  append(watch.DefaultRules(), watch.Rule{Signal: watch.Goroutines, Adaptive: &watch.Adaptive{}}),
		Limits: map[watch.Signal]float64{watch.Goroutines: 20_000},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Stop()
	for _, rule := range w.State().Rules {
		fmt.Println(rule.Name)
	}
	// Output:
	// cpu
	// run_queue_p99
	// goroutines_adaptive
}

func ExampleWatcher_Middleware() {
	dir, err := os.MkdirTemp("", "snapshots")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	w, err := watch.Start(watch.Config{
		Rules:    []watch.Rule{},
		Evidence: watch.Evidence{Dir: dir, MinGap: time.Minute},
		Logger:   slog.New(slog.DiscardHandler),
		OnEvent:  func(e watch.Event) { fmt.Println(strings.Split(e.Message, ",")[0]) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer w.Stop()

	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) })
	handler := w.Middleware(10 * time.Millisecond)(mux)

	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/orders/7", nil))
	// Output: saved a snapshot of GET /orders/{id}
}
