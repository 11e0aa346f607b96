package rules

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/report"
)

const serverCode = `
func main() {
	go refresh() // start
	for range arrivals.C { // arrive
		go serve() // go
	}
}
func serve() { // serve
	mu.Lock() // lock
	mu.Unlock() // unlock
	backend.Get(id) // call
	for _, line := range lines {
		db.Query(line) // query
	}
}
func refresh() { // refresh
	for range ticker.C { // tick
		mu.Lock() // take
		index = load() // load
		mu.Unlock() // give
	}
}`

// serve starts a task for a request every 2 ms.
func serve(main *goroutine, requests int, handle func(g *goroutine, i int) (name string)) {
	for i := range requests {
		main.Tick("@arrive", 2*ms)
		main.Spawn("@serve", "@go", func(g *goroutine) {
			task := g.BeginTask(handle(nil, i), 0, "")
			handle(g, i)
			g.EndTask(task)
		})
	}
	main.Tick("@arrive", time.Second)
}

func newServer(t *testing.T) *program {
	p := newProgram(t, serverCode)
	p.input.Endpoint = regexp.MustCompile(".")
	return p
}

// calling has every request wait for a backend, for a time that depends on its number.
func calling(requests int, took func(i int) time.Duration) func(*goroutine) {
	return func(main *goroutine) {
		serve(main, requests, func(g *goroutine, i int) string {
			if g != nil {
				g.Call("@call", took(i))
			}
			return "get"
		})
	}
}

func TestAnEvenServerHasNoFinding(t *testing.T) {
	d := newServer(t).run(2, calling(1000, func(i int) time.Duration { return 30*ms + time.Duration(i%7)*ms }))
	if len(d.Findings) > 0 || d.Time.Subject != report.RequestsSubject {
		t.Errorf("%+v of %s", d.Findings, d.Time.Subject)
	}
	if row := d.Requests[0]; row.Count != 1000 || row.P50Seconds != 0.033 || row.P99Seconds != 0.036 {
		t.Errorf("%d requests, p50 %v, p99 %v", row.Count, row.P50Seconds, row.P99Seconds)
	}
}

func TestFewRequestsHaveNoP99(t *testing.T) {
	if row := newServer(t).run(2, calling(99, func(int) time.Duration { return ms })).Requests[0]; row.Count != 99 || row.P99Seconds != 0 {
		t.Errorf("%d requests, p99 %v", row.Count, row.P99Seconds)
	}
}

func TestACallThatOnlyTheSlowRequestsWaitFor(t *testing.T) {
	p := newServer(t)
	slowIf := func(slow func(i int) bool) diagnosis {
		return p.run(2, calling(1000, func(i int) time.Duration { return 2*ms + time.Duration(share(slow(i)))*90*ms }))
	}
	f := slowIf(func(i int) bool { return i%50 == 0 }).first("io-wait", "call")
	if !slices.Equal(f.Endpoints, []string{"get"}) || f.Gain.Of != report.OfP99 || f.Gain.High < 0.9 {
		t.Errorf("%v, %+v", f.Endpoints, f.Gain)
	}
	slowIf(func(i int) bool { return i/20 == 10 }).healthy() // one moment
}

func TestQueriesInALoop(t *testing.T) {
	f := newServer(t).run(2, func(main *goroutine) {
		serve(main, 300, func(g *goroutine, _ int) string {
			for i := 0; g != nil && i < 30; i++ {
				g.Call("@query", ms)
			}
			return "orders"
		})
	}).first("io-wait", "query")
	mentions(t, f.Summary, "one after another")
}

func TestTwoCausesAreTwoFindingsEachWithItsCulprit(t *testing.T) {
	p := newServer(t)
	d := p.run(2, func(main *goroutine) {
		var mu tracetest.Mutex
		main.Spawn("@refresh", "@start", func(g *goroutine) {
			for {
				g.Tick("@tick", 700*ms)
				g.Lock(&mu, "@take")
				g.Call("@load", 150*ms)
				g.Unlock(&mu, "@give")
			}
		})
		serve(main, 1500, func(g *goroutine, i int) string {
			switch {
			case g == nil:
			case i%2 == 0:
				g.Lock(&mu, "@lock")
				g.Compute("@unlock", 10*us)
				g.Unlock(&mu, "@unlock")
			default:
				g.Call("@call", 2*ms+time.Duration(share(i%100 == 1))*150*ms)
			}
			return []string{"search", "checkout"}[i%2]
		})
	})
	lock := d.first("lock-contention", "load")
	if len(d.Findings) != 2 || !slices.Equal(lock.Endpoints, []string{"search"}) || !slices.Equal(d.Findings[1].Endpoints, []string{"checkout"}) {
		t.Fatalf("%+v", d.Findings)
	}
	search := d.Requests[0]
	if part := search.Excess[0]; part.HeldBy != "main.refresh" || part.Via.Line != p.line("lock") || part.Share < 0.95 {
		t.Errorf("the slow searches spend it on %+v", part)
	}
	for _, slow := range search.Slowest {
		var reached float64
		for _, step := range slow.Steps {
			if math.Abs(step.OffsetSeconds-reached) > 1e-9 {
				t.Fatalf("its steps have a gap at %v: %+v", reached, slow.Steps)
			}
			reached += step.Seconds
		}
		if math.Abs(reached-slow.Seconds) > 1e-9 {
			t.Errorf("its steps take %v of %v", reached, slow.Seconds)
		}
	}
}

func TestAnEndpointThatMatchesNothingDecidesNothing(t *testing.T) {
	p := newServer(t)
	p.input.Endpoint = regexp.MustCompile("post")
	out := p.run(2, calling(200, func(int) time.Duration { return ms })).Outcome
	if out.Conclusive || len(out.Fine) > 0 {
		t.Errorf("%+v", out)
	}
	mentions(t, strings.Join(out.Notes, " "), `"get"`)
}

func TestALimitThatLeavesACoreForOtherEndpointsIsFine(t *testing.T) {
	limited := func(main *goroutine) {
		serve(main, 600, func(g *goroutine, i int) string {
			if i%100 != 0 {
				return "search"
			}
			if g != nil {
				slots := &tracetest.Chan{Capacity: 1}
				for range 10 {
					g.Send(slots, "@acquire")
					g.Spawn("@render", "@start", func(child *goroutine) {
						child.Compute("@render", 10*ms)
						child.Receive(slots, "@render")
					})
				}
			}
			return "export"
		})
	}
	p := newProgram(t, serverCode+`
func export() {
	for range pages {
		slots <- struct{}{} // acquire
		go render()
	}
}
func render() {} // render`)
	p.input.Endpoint = regexp.MustCompile(".")
	p.run(2, limited).healthy()
	p.run(8, limited).first("pool-limit", "acquire")
}
