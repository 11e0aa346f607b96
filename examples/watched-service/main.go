// Command watched-service is a price service that watches itself with kit/watch,
// sheds load with kit/breaker, and exports both with kit/promwatch.
//
//	GET  /price        the service, which answers 503 while goroutines wait too long to run
//	POST /reindex      starts CPU hogs, for 10 s or ?for=DURATION
//	GET  /debug/watch  the watcher's state
//	GET  /metrics      for Prometheus
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/schedscope/schedscope/kit/breaker"
	"github.com/schedscope/schedscope/kit/promwatch"
	"github.com/schedscope/schedscope/kit/watch"
)

var (
	listen  = flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	dir     = flag.String("dir", "", "save snapshots in this `directory`")
	leak    = flag.Bool("leak", false, "leak 20 of 1,000 sessions a second, for a forecast")
	horizon = flag.Duration("horizon", time.Minute, "announce a limit that is this near")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		slog.Error(err.Error())
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := &shop{opened: time.Now(), leaky: *leak}
	go s.followMarket(ctx)

	w, err := watch.Start(watch.Config{
		Evidence: watch.Evidence{Dir: *dir},
		Gauges:   map[watch.Signal]func() float64{"sessions": s.sessions},
		Limits:   map[watch.Signal]float64{"sessions": maxSessions},
		Horizon:  *horizon,
	})
	if err != nil {
		return err
	}
	defer w.Stop()

	// A handler's own clock starts only once it runs, so it can't see the wait before that. The watcher can.
	b, err := breaker.New(breaker.Config{
		OpenFor:    2 * time.Second,
		Overloaded: func() bool { return w.Firing(string(watch.RunQueueP99)) },
		OnChange:   func(c breaker.Change) { slog.Info("breaker", "state", c.To, "reason", c.Reason) },
	})
	if err != nil {
		return err
	}
	prometheus.MustRegister(promwatch.NewCollector(w), promwatch.NewBreakerCollector(maps.All(map[string]*breaker.Breaker{"price": b})))

	http.Handle("GET /price", b.Handler(http.HandlerFunc(s.servePrice)))
	http.HandleFunc("POST /reindex", s.serveReindex)
	http.Handle("GET /debug/watch", w)
	http.Handle("GET /metrics", promhttp.Handler())

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	fmt.Printf("serving on http://%s\n", listener.Addr())
	server := &http.Server{ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
