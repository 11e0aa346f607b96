// Command grpc-overload overloads a gRPC server on loopback, first without a
// breaker and then with one, and prints what the callers got.
//
// The server can do 400 calls a second. Callers send 200 a second, then 1,200,
// then 200 again. They don't slow down when it does, and give up after a second.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/schedscope/schedscope/kit/breaker"
	"github.com/schedscope/schedscope/kit/grpcbreaker"
)

const patience = time.Second

type phase struct {
	name   string
	rate   int // calls a second
	length time.Duration
}

var phases = []phase{
	{"before", 200, 2 * time.Second},
	{"overload", 1200, 8 * time.Second},
	{"next 2 s", 200, 2 * time.Second},
	{"after", 200, 2 * time.Second},
}

// The defaults suit incidents that last minutes. These suit one of seconds.
var settings = breaker.Config{Window: time.Second, MinCalls: 20, MaxLatency: 100 * time.Millisecond, OpenFor: 250 * time.Millisecond}

func main() {
	flag.DurationVar(&settings.OpenFor, "open-for", settings.OpenFor, "how long the breaker stays open")
	flag.Parse()
	if err := compare(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func compare(out io.Writer) error {
	breakers, err := grpcbreaker.New(grpcbreaker.Config{Breaker: settings})
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "breaker\tphase\tsent/s\tok/s\trejected/s\ttimed out/s\tp99 of admitted\t")
	for _, side := range []struct {
		name    string
		options []grpc.ServerOption
	}{{"without", nil}, {"with", []grpc.ServerOption{grpc.ChainUnaryInterceptor(breakers.UnaryServer)}}} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		tallies, err := run(listener, side.options)
		if err != nil {
			return err
		}
		for i, p := range phases {
			aSecond := func(code codes.Code) float64 { return float64(tallies[i].codes[code]) / p.length.Seconds() }
			fmt.Fprintf(table, "%s\t%s\t%d\t%.0f\t%.0f\t%.0f\t%v\t\n", side.name, p.name, p.rate,
				aSecond(codes.OK), aSecond(codes.Unavailable), aSecond(codes.DeadlineExceeded), tallies[i].p99().Round(time.Millisecond))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, b := range breakers.All() {
		s := b.Snapshot()
		fmt.Fprintf(out, "The breaker opened %d times, and is now %s.\n", s.Trips, s.State)
	}
	return nil
}

// A tally is what became of the calls that were sent in one phase.
type tally struct {
	mu       sync.Mutex
	codes    map[codes.Code]int
	admitted []time.Duration // rejections are instant, and would flatter the p99
}

func (t *tally) add(code codes.Code, latency time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.codes[code]++
	if code != codes.Unavailable {
		t.admitted = append(t.admitted, latency)
	}
}

func (t *tally) p99() time.Duration {
	if len(t.admitted) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(t.admitted))[len(t.admitted)*99/100]
}

// run serves on the listener, and plays the phases against it.
func run(listener net.Listener, options []grpc.ServerOption, dial ...grpc.DialOption) ([]*tally, error) {
	server := newServer(options)
	go func() { _ = server.Serve(listener) }()
	defer server.GracefulStop()
	conn, err := grpc.NewClient("passthrough:"+listener.Addr().String(), append(dial, grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()

	var tallies []*tally
	var calls sync.WaitGroup
	start := time.Now()
	for _, p := range phases {
		t := &tally{codes: map[codes.Code]int{}}
		tallies = append(tallies, t)
		for i := range p.rate * int(p.length/time.Second) {
			// Latency runs from when a call was due, so a late sender hides nothing.
			due := start.Add(time.Duration(i) * time.Second / time.Duration(p.rate))
			time.Sleep(time.Until(due))
			calls.Go(func() {
				ctx, cancel := context.WithDeadline(context.Background(), due.Add(patience))
				defer cancel()
				t.add(status.Code(query(ctx, conn)), time.Since(due))
			})
		}
		start = start.Add(p.length)
	}
	calls.Wait()
	return tallies, nil
}
