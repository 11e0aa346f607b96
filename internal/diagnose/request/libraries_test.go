//go:build e2e

package request

import (
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/target"
)

// otelService is in the module that has grpc-go and OpenTelemetry, which the tool's own does without.
const otelService = "../../../examples/otel-service"

func TestLibraryFunctionsHaveNotMoved(t *testing.T) {
	expectDeclared(t, otelService, grpcAccept, grpcDispatch, grpcWorker, grpcHandler, grpcUnary, grpcSend, grpcReceive)
	for _, function := range []string{http2Connection, http2Handler, http2Flush, http2Finish} {
		expectDeclared(t, otelService, http2Copies[0]+strings.TrimPrefix(function, http2Bundled))
	}
}

// withoutRoutes hides the overlay's logs, so that the trace is as a server would give it.
type withoutRoutes struct{ *Finder }

func (w withoutRoutes) Consume(batch *exectrace.Batch) {
	for i := range batch.Events {
		if e := &batch.Events[i]; e.Kind != exectrace.Log {
			w.Observe(batch, e)
		}
	}
}

func buildTraced(t *testing.T, dir string) capture.Binary {
	t.Helper()
	named, err := target.Resolve(t.Context(), dir, "")
	if err != nil {
		t.Fatal(err)
	}
	binary, err := capture.Build(t.Context(), named.Program, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// runTraced returns the path of the trace.
func runTraced(t *testing.T, binary capture.Binary, args string) string {
	t.Helper()
	options := capture.RunOptions{Args: strings.Fields(args), Duration: time.Minute}
	result, err := capture.Probed(t.Context(), binary.Path, t.TempDir(), options, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return result.Path
}

func TestTheOverlayLogsRoutes(t *testing.T) {
	t.Setenv("GOWORK", "off")
	binary := buildTraced(t, "./testdata/routers")
	if binary.NoRoutes != "" {
		t.Skip(binary.NoRoutes)
	}
	path := runTraced(t, binary, "/v2/orders/7?key=swordfish /other/x /users/ann /users/me /unlisted/7 /debug/pprof/heap")
	requests, _ := findIn(t, path, true)
	var got []string
	for _, r := range requests {
		got = append(got, r.Endpoint.Name)
	}
	slices.Sort(got)
	want := []string{"GET /other/{word}", "GET /unlisted/{id}", "GET /users/me", "GET /users/{name}", "GET /v2/orders/{number}"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if trace, err := os.ReadFile(path); err != nil || strings.Contains(string(trace), "swordfish") {
		t.Errorf("the trace has the query, or %v", err)
	}
}

func TestGRPCAndOpenTelemetry(t *testing.T) {
	binary := buildTraced(t, otelService)
	const method, route, handler = "grpc.health.v1.Health/Check", "GET /status/{service}", "main.startFrontEnd.func1"
	spans := map[string][]string{method: {method, " probe"}, route: {"GET", " ask", "  " + method}}
	spans[handler] = spans[route]
	for _, c := range []struct {
		args       string
		routes     bool
		http, grpc string
	}{
		{"-workers=0", true, route, method},
		{"-workers=2", false, handler, method},
		{"-spans=false -workers=2", true, route, method},
		{"-spans=false -workers=0", false, handler, "Health/Check"},
		{"-spans=false -workers=2", false, handler, "Health/Check"},
	} {
		t.Run(c.args, func(t *testing.T) {
			if c.routes && binary.NoRoutes != "" {
				t.Skip(binary.NoRoutes)
			}
			requests, setApart := findIn(t, runTraced(t, binary, "-requests=50 "+c.args), c.routes)
			counts := map[string]int{}
			for _, r := range requests {
				counts[r.Endpoint.Name]++
				var got, want []string
				for _, span := range r.Spans {
					got = append(got, strings.Repeat(" ", span.Depth)+span.Name)
				}
				if !strings.Contains(c.args, "-spans=false") {
					want = spans[r.Endpoint.Name]
				}
				if !slices.Equal(got, want) {
					t.Fatalf("%s has the spans %q, want %q", r.Endpoint.Name, got, want)
				}
			}
			// The program may exit between the last call's answer and the end of its goroutine.
			want := map[string]int{c.http: 50, c.grpc: 50 - min(setApart.Cut, 1)}
			if !maps.Equal(counts, want) || setApart.Streams != 1 {
				t.Errorf("found %v and set apart %+v, want %v and a stream", counts, setApart, want)
			}
		})
	}
}

func findIn(t *testing.T, path string, routes bool) (requests []*Request, setApart SetApart) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	finder := NewFinder(func(r *Request) { requests = append(requests, r) })
	var consumer exectrace.Consumer = finder
	if !routes {
		consumer = withoutRoutes{finder}
	}
	if _, err := exectrace.Read(t.Context(), file, exectrace.Options{}, consumer); err != nil {
		t.Fatal(err)
	}
	setApart = finder.Finish()
	return requests, setApart
}
