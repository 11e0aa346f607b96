package request_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/diagnose/request/routelog"
)

const ms = time.Millisecond

// Stacks of an HTTP/1.1 connection.
const (
	accepting = "net/http.(*Server).Serve; main.main"
	serving   = "net/http.(*conn).serve"
	handshake = "syscall.read; crypto/tls.(*Conn).HandshakeContext; " + serving
	idle      = "syscall.read; bufio.(*Reader).Peek; " + serving
	dispatch  = "net/http.HandlerFunc.ServeHTTP; net/http.serverHandler.ServeHTTP; " + serving
	handling  = "main.orders; " + dispatch
	watching  = "net/http.(*connReader).startBackgroundRead; " + serving
	answering = "syscall.write; net/http.checkConnErrorWriter.Write; net/http.(*response).finishRequest; " + serving

	otelSpan    = "go.opentelemetry.io/otel/sdk/trace.(*tracer).Start; "
	inOtelHTTP  = otelSpan + "go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp.(*middleware).serveHTTP; " + dispatch
	inSQLDriver = otelSpan + "database/sql.(*DB).QueryContext; " + handling

	unnamed = "unnamed HTTP requests"
)

func feed(tr *tracetest.Trace) *found {
	f := newFound()
	tr.Feed(f)
	f.setApart = f.Finish()
	return f
}

// connect returns a connection that waits for its first request.
func connect(acceptor *tracetest.G) *tracetest.G {
	return acceptor.Go(serving, accepting).Start().Syscall(idle).Return().Block(exectrace.Network, idle)
}

// exchangeOn has a waiting connection read a request, handle it, answer, and wait again.
func exchangeOn(connection *tracetest.G, handle func()) {
	connection.Ready().Start().Syscall(idle).Return()
	connection.Go("net/http.(*connReader).backgroundRead", watching).Start().Exit()
	handle()
	connection.Syscall(answering).Return().Syscall(idle).Return().Block(exectrace.Network, idle)
}

func TestARequestLastsFromReadableToItsLastWrite(t *testing.T) {
	tr := tracetest.New(4)
	connection := tr.Main().Go(serving, accepting).Start().Block(exectrace.Network, handshake)
	tr.Advance(5 * ms)
	connection.Ready().Start().Syscall(handshake).Return().Block(exectrace.Network, idle)
	tr.Advance(5 * ms)
	connection.Ready()
	tr.Advance(3 * ms) // in the run queue
	connection.Start().Syscall(idle).Return().Run(ms).Syscall(answering).Return().Run(ms).Syscall(answering).Return()
	connection.Run(ms).Syscall(idle)

	f := newFound()
	tr.Feed(f)
	if len(f.requests) != 1 {
		t.Fatalf("%d requests were reported before the next one came", len(f.requests))
	}
	if r := f.requests[0]; r.Start != 10*ms || r.End != 15*ms || r.G != connection.Slot || r.GoID != connection.ID {
		t.Errorf("got %+v", r)
	}
}

func TestANewConnectionsRequestStartsWhenItWasAccepted(t *testing.T) {
	tr := tracetest.New(4)
	connection := tr.Main().Run(ms).Go(serving, accepting)
	tr.Advance(4 * ms)
	connection.Start().Syscall(idle).Return().Syscall(answering).Return().Exit()
	if f := feed(tr); len(f.requests) != 1 || f.requests[0].Start != ms {
		t.Errorf("got %v", f.requests)
	}
}

func TestAConnectionOlderThanTheTrace(t *testing.T) {
	tr := tracetest.New(4)
	main := tr.Main()
	old := tr.Parked(exectrace.Network, "")
	tr.Advance(2 * ms)
	old.Ready()
	tr.Advance(ms)
	old.Start().Syscall(idle).Return().Syscall(answering).Return().Block(exectrace.Network, idle)
	exchangeOn(connect(main), func() {})

	f := feed(tr)
	f.expect(t, map[string]int{unnamed: 2}, request.SetApart{})
	if start := f.requests[0].Start; start != 2*ms {
		t.Errorf("it starts at %v", start)
	}
}

func TestListenersAreNumberedAlikeWhicheverRunsFirst(t *testing.T) {
	for _, order := range [][]int{{0, 1}, {1, 0}} {
		tr := tracetest.New(8)
		main := tr.Main()
		acceptors := []*tracetest.G{main.Go("main.listen", "main.main"), main.Go("main.listen", "main.main")}
		for _, i := range order {
			connection := connect(acceptors[i].Start())
			acceptors[i].Block(exectrace.Network, accepting)
			for range i + 1 {
				exchangeOn(connection, func() {})
			}
		}
		feed(tr).expect(t, map[string]int{unnamed + " (server 1)": 1, unnamed + " (server 2)": 2}, request.SetApart{})
	}
}

func TestAPanicThatUnwindsAfterTheCloseIsNoFurtherRequest(t *testing.T) {
	tr := tracetest.New(4)
	connection := connect(tr.Main())
	connection.Ready().Start().Syscall(idle).Return().Syscall(handling).Return()
	connection.Syscall("syscall.Close; net/http.(*conn).serve.func1; runtime.gopanic; " + handling).Return()
	connection.Block(exectrace.Sleep, "runtime.gopanic; "+handling).Ready().Start().Exit()
	feed(tr).expect(t, map[string]int{"main.orders": 1}, request.SetApart{})
}

func TestOldConnectionsOfTwoServersAreToldApartByHandler(t *testing.T) {
	tr := tracetest.New(4)
	for _, handler := range []string{"main.front", "main.back"} {
		tr.Parked(exectrace.Network, accepting)
		old := tr.Parked(exectrace.Network, idle)
		exchangeOn(old, func() { old.Syscall(handler + "; " + dispatch).Return() })
		exchangeOn(old, func() {})
	}
	if counts := feed(tr).counts(); len(counts) != 4 {
		t.Errorf("got %v", counts)
	}
}

func TestNames(t *testing.T) {
	type step func(*tracetest.G)
	logs := func(category, message string) step { return func(g *tracetest.G) { g.Log(0, category, message) } }
	task := func(name, stack string) step { return func(g *tracetest.G) { g.EndTask(g.BeginTask(name, 0, stack)) } }
	path := func(text string) step { return logs(routelog.Path, text) }
	pattern := func(text string) step { return logs(routelog.Pattern, text) }
	waits := func(stack string) step { return func(g *tracetest.G) { g.Syscall(stack).Return() } }
	const next = "github.com/gin-gonic/gin.(*Context).Next; "
	for _, c := range []struct {
		want  string
		steps []step
	}{
		{unnamed, nil},
		{"main.orders", []step{waits("main.query; " + handling)}},
		{"api.(*Shop).list", []step{
			waits("example.com/api.(*Shop).list; " + next + "main.logging; " + dispatch), waits("main.logging; " + dispatch),
		}},
		{"HEAD /orders/{number}", []step{path("HEAD /orders/7"), pattern("GET /orders/{number}"), waits(handling)}},
		{"GET /v2/orders/{number}", []step{path("GET /v2/orders/7"), pattern("/v2/"), pattern("/orders/{number}")}},
		{"GET /", []step{path("GET /"), pattern("GET /{$}")}},
		{"GET /files/{name...}", []step{path("GET /files/a/b"), pattern("/files/{name...}")}},
		{"GET /orders/{id}", []step{path("GET /orders/7"), pattern("/")}},
		{"GET /orders/{id}", []step{path("GET /orders/7"), pattern("/{rest...}")}},
		{"GET /orders/{id}", []step{path("GET /orders/7"), logs("route", "GET /")}},
		{"PUT /v1/users/{id}/{id}/{file}", []step{path("PUT /v1/users/ann@example.com/3f2a-77b0/me.png")}},
		{"checkout", []step{path("GET /a"), task("checkout", handling), task("second", handling)}},
		{"GET /a/{b}", []step{task("http.request", handling), logs("route", "GET /a/{b}")}},
		{"GET /a", []step{path("GET /a"), task("SELECT", inSQLDriver)}},
		{"GET /a", []step{path("GET /a"), task("server", inOtelHTTP)}},
		{"server", []step{task("server", inOtelHTTP), waits(handling)}},
		{"main.orders", []step{task("GET", inOtelHTTP), waits(handling)}},
		{"GET /a/{b}", []step{task("GET /a/{b}", inOtelHTTP)}},
	} {
		tr := tracetest.New(4)
		connection := connect(tr.Main())
		exchangeOn(connection, func() {
			for _, step := range c.steps {
				step(connection)
			}
		})
		feed(tr).expect(t, map[string]int{c.want: 1}, request.SetApart{})
	}
}

func word(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

func TestWordsThatVaryAreFolded(t *testing.T) {
	tr := tracetest.New(4)
	connection := connect(tr.Main())
	get := func(path string) { exchangeOn(connection, func() { connection.Log(0, routelog.Path, "GET "+path) }) }
	for n := range 1000 {
		get("/users/" + word(n) + "/posts")
		get("/about")
		if n%20 == 0 {
			get("/" + word(n)) // a scanner
		}
	}
	if counts := feed(tr).counts(); counts["GET /users/{id}/posts"] != 1000 || counts["GET /about"] != 1000 {
		t.Errorf("got %v", counts)
	}
}

func TestNamesAreBounded(t *testing.T) {
	tr := tracetest.New(4)
	main := tr.Main().Run(time.Second)
	for n := range 2 * request.MaxEndpoints {
		main.EndTask(main.BeginTask(fmt.Sprint("job ", n), 0, ""))
	}
	if counts := feed(tr).counts(); len(counts) != request.MaxEndpoints || counts["other requests"] != request.MaxEndpoints+1 {
		t.Errorf("%d names, and %d others", len(counts), counts["other requests"])
	}
}

func TestSpansNestAcrossGoroutines(t *testing.T) {
	tr := tracetest.New(4)
	main := tr.Main()
	server := main.BeginTask("whole server", 0, "")
	connection := connect(main)
	var helper *tracetest.G
	exchangeOn(connection, func() {
		outer := connection.BeginTask("checkout", server, handling)
		connection.Run(ms).BeginRegion(outer, "price", handling)
		inner := connection.BeginTask("tax", outer, handling)
		helper = connection.Go("main.tax", handling).Start().BeginRegion(inner, "lookup", "").Run(ms)
		helper.EndRegion(inner, "lookup").EndTask(inner).BeginRegion(0, "never ends", "")
		connection.Run(ms).EndRegion(outer, "price").EndTask(outer)
	})
	f := feed(tr)
	f.expect(t, map[string]int{"checkout": 1}, request.SetApart{})
	want := []request.Span{
		{Name: "checkout", Depth: 0, G: connection.Slot, GoID: connection.ID, Start: 0, End: 3 * ms},
		{Name: "price", Depth: 1, G: connection.Slot, GoID: connection.ID, Start: ms, End: 3 * ms},
		{Name: "tax", Depth: 2, G: helper.Slot, GoID: helper.ID, Start: ms, End: 2 * ms},
		{Name: "lookup", Depth: 3, G: helper.Slot, GoID: helper.ID, Start: ms, End: 2 * ms},
		{Name: "never ends", Depth: 0, G: helper.Slot, GoID: helper.ID, Start: 2 * ms, End: 3 * ms},
	}
	if got := f.requests[0].Spans; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhichTasksAreRequests(t *testing.T) {
	job := func(g *tracetest.G) {
		task := g.BeginTask("job", 0, "")
		g.Run(ms).EndTask(task)
	}
	for name, c := range map[string]struct {
		script func(main *tracetest.G)
		want   map[string]int
		cut    int
	}{
		"the only one": {script: func(g *tracetest.G) { job(g.Run(time.Second)) }},
		"jobs inside one for the whole run": {want: map[string]int{"job": 3}, script: func(g *tracetest.G) {
			run := g.BeginTask("run", 0, "")
			job(g)
			job(g)
			job(g)
			g.EndTask(run)
		}},
		"workers for the whole run": {script: func(g *tracetest.G) {
			first, second := g.BeginTask("worker", 0, ""), g.BeginTask("worker", 0, "")
			g.BeginTask("worker", 0, "")
			g.Run(time.Second).EndTask(first).EndTask(second).Run(ms)
		}},
		"all queued at the start": {want: map[string]int{"job": 50}, cut: 1, script: func(g *tracetest.G) {
			var tasks []uint64
			for range 51 {
				tasks = append(tasks, g.BeginTask("job", 0, ""))
			}
			for _, task := range tasks[:50] {
				g.Run(ms).EndTask(task)
			}
		}},
		"calls to other services": {script: func(g *tracetest.G) {
			for range 3 {
				g.Run(ms).EndTask(g.BeginTask("HTTP GET", 0, otelSpan+"net/http.(*Client).Do; main.poll"))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := tracetest.New(1)
			c.script(tr.Main())
			feed(tr).expect(t, c.want, request.SetApart{Cut: c.cut})
		})
	}
}

func TestAFlaggedRequestIsReportedEvenIfCut(t *testing.T) {
	tr := tracetest.New(4)
	began := tr.Parked(exectrace.Sleep, "")
	tr.Advance(ms)
	began.Ready().Start().Syscall(handling).Return().Log(9, "schedscope.slow", "").Syscall(answering).Return().Exit()
	unanswered := connect(tr.Main())
	unanswered.Ready().Start().Syscall(handling).Return().Run(ms).Log(0, "schedscope.slow", "")

	f := feed(tr)
	if len(f.requests) != 2 || f.setApart.Cut != 1 {
		t.Fatalf("got %v and %+v", f.requests, f.setApart)
	}
	if first, second := f.requests[0], f.requests[1]; !first.Flagged || !first.SetApart || !second.Flagged || second.SetApart {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestGoroutinesServeTheRequestThatStartedThem(t *testing.T) {
	tr := tracetest.New(4)
	main := tr.Main()
	connection := connect(main)
	var helper *tracetest.G
	exchangeOn(connection, func() {
		helper = connection.Go("main.helper", handling).Start()
		helper.Emit(exectrace.Label, "", "")
		connection.Log(0, "route", "GET /late")
	})
	helper.Emit(exectrace.Label, "", "")
	main.Emit(exectrace.Label, "", "")

	f := newFound()
	var handles []request.Handle
	tr.Feed(exectrace.ConsumerFunc(func(batch *exectrace.Batch) {
		for i := range batch.Events {
			e := &batch.Events[i]
			if f.Observe(batch, e); e.Kind == exectrace.Label {
				handles = append(handles, f.Serving(e.G))
			}
		}
	}))
	if endpoint := f.EndpointOf(handles[0]); endpoint == nil || endpoint.Name != "GET /late" {
		t.Errorf("during the request the helper served %+v", endpoint)
	}
	if handles[1] != request.NoRequest || handles[2] != request.NoRequest {
		t.Errorf("afterwards the helper served %d, and main %d", handles[1], handles[2])
	}
}

func TestGRPCWorkersAndStreams(t *testing.T) {
	const (
		server  = "google.golang.org/grpc.(*Server)."
		worker  = server + "serverWorker"
		waiting = "runtime.chanrecv2; " + worker
		reading = server + "serveStreams.func2; " + server + "serveStreams; " + server + "handleRawConn.func1"
		called  = server + "handleStream; " + server + "serveStreams.func2.1; " + worker
	)
	tr := tracetest.New(4)
	reader := tr.Parked(exectrace.Network, "").Ready().Start()
	g := tr.Parked(exectrace.Receive, "")
	for _, stack := range []string{
		"shop/pb._Shop_Buy_Handler; " + server + "processUnaryRPC; ",
		"shop/pb._Shop_Buy_Handler; " + server + "register.(*Server).wrapUnaryHandler.func1; " + server + "processRPC; ",
		"shop/pb._Shop_Watch_Handler; " + server + "processStreamingRPC; ",
		"shop/pb._Shop_Watch_Handler; " + server + "processRPC; ",
	} {
		reader.Wake(g, "runtime.selectnbsend; "+reading)
		g.Start().Syscall(stack+called).Return().Block(exectrace.Receive, waiting)
	}
	reader.Wake(g, "runtime.closechan; "+server+"stop")
	g.Start().Exit()
	feed(tr).expect(t, map[string]int{"Shop/Buy": 2}, request.SetApart{Streams: 2})
}

// repeat gives the finder a script's events over and over, with new task IDs. The script must end as it began.
func repeat(tr *tracetest.Trace, f *request.Finder, times int) (events int) {
	var batches []*exectrace.Batch
	tr.Feed(exectrace.ConsumerFunc(func(batch *exectrace.Batch) { batches = append(batches, batch) }))
	for range times {
		for _, batch := range batches {
			f.Consume(batch)
			events += len(batch.Events)
			for i := range batch.Events {
				if e := &batch.Events[i]; e.Kind >= exectrace.TaskBegin {
					e.Value += 100
				}
			}
		}
	}
	return events
}

func TestMemoryIsBounded(t *testing.T) {
	tr := tracetest.New(4)
	connection := tr.Parked(exectrace.Network, idle)
	exchangeOn(connection, func() { connection.BeginRegion(connection.BeginTask("never ended", 0, handling), "nor this", "") })
	reported := 0
	f := request.NewFinder(func(*request.Request) { reported++ })
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const requests = 200_000
	before := heap()
	repeat(tr, f, requests)
	// A handle takes two bytes, for the latest two million.
	if grown := heap() - before; reported != requests || grown > 8*requests {
		t.Errorf("%d requests took %d bytes", reported, grown)
	}
	f.Finish()
}

func BenchmarkObserve(b *testing.B) {
	scripts := map[string]func(*tracetest.Trace){
		"no server": func(tr *tracetest.Trace) {
			g := tr.Main()
			for range 100 {
				g.Go("main.work", "main.main").Start().Block(exectrace.Receive, "main.work").Ready().Start().Exit()
			}
		},
		"server": func(tr *tracetest.Trace) {
			g := tr.Parked(exectrace.Network, idle)
			for range 100 {
				exchangeOn(g, func() { g.Log(0, routelog.Path, "GET /orders/7") })
			}
		},
	}
	for name, script := range scripts {
		b.Run(name, func(b *testing.B) {
			tr := tracetest.New(4)
			script(tr)
			events := repeat(tr, request.NewFinder(func(*request.Request) {}), b.N)
			b.ReportMetric(float64(b.Elapsed())/float64(events), "ns/event")
		})
	}
}
