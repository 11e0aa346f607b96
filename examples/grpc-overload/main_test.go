package main

import (
	"context"
	"net"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/test/bufconn"

	"github.com/schedscope/schedscope/kit/grpcbreaker"
)

// The calls go over memory, so that the clock can be a fake one.
func TestBreakerShedsLoadAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		play := func(options ...grpc.ServerOption) []*tally {
			listener := bufconn.Listen(1 << 20)
			tallies, err := run(listener, options, grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
			if err != nil {
				t.Fatal(err)
			}
			return tallies
		}
		breakers, err := grpcbreaker.New(grpcbreaker.Config{Breaker: settings})
		if err != nil {
			t.Fatal(err)
		}
		without, with := play(), play(grpc.ChainUnaryInterceptor(breakers.UnaryServer))
		const before, overload, after = 0, 1, 3
		if a, b := without[overload], with[overload]; b.codes[codes.OK] <= a.codes[codes.OK] || b.p99() >= a.p99() {
			t.Errorf("in overload: %v with a p99 of %v without the breaker, and %v with %v with it", a.codes, a.p99(), b.codes, b.p99())
		}
		for _, calm := range []int{before, after} {
			if got := with[calm].codes; len(got) != 1 || got[codes.OK] == 0 {
				t.Errorf("%s: got %v", phases[calm].name, got)
			}
		}
	})
}
