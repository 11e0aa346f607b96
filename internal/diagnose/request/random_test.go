package request_test

import (
	"math/rand/v2"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace/tracetest"
	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/diagnose/request/routelog"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// A damaged trace, or a later net/http, can have stacks in any order.
func TestAnyOrderOfStacksGivesWellFormedRequests(t *testing.T) {
	const grpc = "google.golang.org/grpc.(*Server)."
	stacks := []string{
		"", "main.work", accepting, serving, handshake, idle, handling, watching, answering, inOtelHTTP,
		"net/http.(*conn).hijackLocked; " + handling, "net/http.(*response).FlushError; " + handling,
		"net/http.(*conn).serve.func1; " + serving, "net/http.(*http2serverConn).serve; " + serving,
		"net/http.(*http2serverConn).runHandler", "net/http.(*timeoutHandler).ServeHTTP.func1",
		grpc + "Serve", grpc + "serverWorker", grpc + "serveStreams.func2.1",
		"runtime.selectnbsend; " + grpc + "serveStreams.func2; main.read",
	}
	reported := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := func() (text string) {
			for range random.IntN(7) {
				text += pick(random, "/", "/", " ", "GET", "a", "7", "{$}", "{a...}", "*", "\xff")
			}
			return text
		}
		tr := tracetest.New(8)
		running := []*tracetest.G{tr.Main(), tr.Parked(exectrace.Network, "").Ready().Start()}
		for range 200 {
			at, stack, task := random.IntN(len(running)), pick(random, stacks...), random.Uint64N(20)
			switch g := running[at].Run(ms); random.IntN(11) {
			case 0:
				if len(running) < 6 {
					running = append(running, g.Go(pick(random, stacks...), stack).Start())
				} else {
					g.Exit()
					running = append(running[:at], running[at+1:]...)
				}
			case 1:
				g.Block(pick(random, exectrace.Network, exectrace.Receive), stack)
				running[(at+1)%len(running)].Wake(g, pick(random, stacks...))
				g.Start()
			case 2:
				g.BeginTask(text(), pick(random, 0, task), stack)
			case 3:
				g.EndTask(task)
			case 4:
				g.BeginRegion(task, "region", stack)
			case 5:
				g.EndRegion(task, "region")
			case 6:
				g.Log(task, pick(random, "route", "schedscope.slow", routelog.Path, routelog.Pattern), text())
			case 7:
				g.Sample(stack)
			default:
				g.Syscall(stack).Return()
			}
		}
		for _, r := range feed(tr).requests {
			reported++
			if r.Start < 0 || r.End < r.Start || r.End > tr.Now() || r.Endpoint.Index >= request.MaxEndpoints {
				t.Fatalf("seed %d: %+v", seed, r)
			}
			for _, span := range r.Spans {
				if span.Start < r.Start || span.End < span.Start || span.End > r.End {
					t.Fatalf("seed %d: %+v in %+v", seed, span, r)
				}
			}
		}
	}
	if reported == 0 {
		t.Error("no script had a request")
	}
}
