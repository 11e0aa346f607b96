package lab

import (
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schedscope/schedscope/internal/report"
)

var middlewareExperiment = &experiment{
	name:     "middleware",
	question: "Does one non-blocking check of a request's context hurt an HTTP server's tail latency?",
	claim: claim{
		text: "A select with a default in middleware hurts the tail: p99 is %s what it is with no check.",
		of:   cell{row: "select and default"}, over: cell{row: "no check"}, atLeast: 2,
	},
	advice: "A select that runs once is no busy loop, so keep the check if it is useful, and add no Sleep to it.",
	variants: func(s setup) []variant {
		row := func(name string, admit func(*http.Request) bool) variant {
			return variant{
				name: name, measure: seconds("p99 of 8 clients"),
				run: func() (reading, error) { return s.serveThrough(admit) },
			}
		}
		checked := func(otherwise func()) func(*http.Request) bool {
			return func(r *http.Request) bool {
				select {
				case <-r.Context().Done():
					return false
				default:
					otherwise()
					return true
				}
			}
		}
		return []variant{
			row("no check", func(*http.Request) bool { return true }),
			row("select and default", checked(func() {})),
			row("the same and Sleep(1)", checked(func() { time.Sleep(time.Nanosecond) })),
		}
	},
	remarks: func(r results) []string {
		return r.remark("With Sleep(1), p99 is %s what it is without.", "the same and Sleep(1)", "select and default")
	},
}

func (s setup) serveThrough(admit func(*http.Request) bool) (reading, error) {
	const clients, warmRequests = 8, 5
	listener, err := listenOnLoopback()
	if err != nil {
		return reading{}, err
	}
	steps := s.steps(10 * time.Microsecond)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if admit(r) {
			keep(compute(steps))
			_, _ = io.WriteString(w, "ok") // the client reports a failure
		}
	})
	failed := make(chan error, 2)
	go func() { failed <- http.Serve(strictListener{listener}, handler) }()

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	address := "http://" + listener.Addr().String()
	latencies := make([]sample, clients)
	var group errgroup.Group
	warmHeap()
	started := time.Now()
	for i := range clients {
		group.Go(func() error {
			// A p99 needs more requests than a mean does.
			for n := 0; n <= warmRequests || time.Since(started) < 5*s.Length; n++ {
				asked := time.Now()
				response, err := client.Get(address)
				if err != nil {
					return err
				}
				_, err = io.Copy(io.Discard, response.Body)
				if err := errors.Join(err, response.Body.Close()); err != nil {
					return err
				}
				if n >= warmRequests {
					latencies[i].add(time.Since(asked).Seconds())
				}
			}
			return nil
		})
	}
	go func() { failed <- group.Wait() }()
	if err := <-failed; err != nil {
		return reading{}, err
	}
	all := slices.Concat(latencies...)
	rate := report.Quantity{Name: "requests/s", Unit: "requests/s", HigherIsBetter: true}
	perSecond := float64(len(all)+clients*warmRequests) / time.Since(started).Seconds()
	return reading{Value: all.quantile(0.99)}.with(seconds("p50"), all.median()).with(rate, perSecond), nil
}

// strictListener ends Serve when descriptors run out. Serve would otherwise wait and retry for ever.
type strictListener struct{ net.Listener }

func (l strictListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if reason := skipReason(err); reason != "" {
		return nil, skip(reason)
	}
	return conn, err
}
