// Quotas counts each tenant's calls within a rolling window.
package main

import (
	"context"
	"fmt"
	"log"
	"path"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"blind/servers2/load"
)

const (
	serviceName = "limits.Quotas"
	allowance   = 5000
	window      = 500 * time.Millisecond
)

type ledger struct {
	slots   chan struct{}
	changes chan string

	mu    sync.Mutex
	calls map[string][]time.Time
	total map[string]int
}

func (l *ledger) spend(_ context.Context, tenant *text) (*text, error) {
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	l.mu.Lock()
	name := tenant.GetValue()
	l.calls[name] = append(l.calls[name], time.Now())
	used := len(l.calls[name])
	l.mu.Unlock()
	if used > allowance {
		return nil, status.Error(codes.ResourceExhausted, "over quota")
	}
	l.changes <- name
	return wrapperspb.String(strconv.Itoa(allowance - used)), nil
}

func (l *ledger) usage(_ context.Context, tenant *text) (*text, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return wrapperspb.String(strconv.Itoa(l.total[tenant.GetValue()])), nil
}

// tally keeps the lifetime totals.
func (l *ledger) tally() {
	for name := range l.changes {
		l.mu.Lock()
		l.total[name]++
		l.mu.Unlock()
	}
}

// expire forgets calls that have left the window.
func (l *ledger) expire() {
	for now := range time.Tick(10 * time.Millisecond) {
		l.mu.Lock()
		for name, calls := range l.calls {
			for len(calls) > 0 && now.Sub(calls[0]) > window {
				calls = calls[1:]
			}
			l.calls[name] = calls
		}
		l.mu.Unlock()
	}
}

type text = wrapperspb.StringValue

// method describes one unary call that takes and returns a string.
func method(name string, fn func(context.Context, *text) (*text, error)) grpc.MethodDesc {
	info := &grpc.UnaryServerInfo{FullMethod: "/" + serviceName + "/" + name}
	call := func(ctx context.Context, req any) (any, error) { return fn(ctx, req.(*text)) }
	return grpc.MethodDesc{
		MethodName: name,
		Handler: func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			req := new(text)
			if err := decode(req); err != nil {
				return nil, err
			}
			return intercept(ctx, req, info, call)
		},
	}
}

func main() {
	l := &ledger{
		slots:   make(chan struct{}, 4),
		changes: make(chan string, 64),
		calls:   make(map[string][]time.Time),
		total:   make(map[string]int),
	}
	for range 8 {
		go l.tally()
	}
	go l.expire()

	var rec load.Recorder
	srv := grpc.NewServer(grpc.UnaryInterceptor(
		func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			defer rec.Observe(path.Base(info.FullMethod), time.Now())
			return next(ctx, req)
		}))
	srv.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName,
		Methods:     []grpc.MethodDesc{method("Spend", l.spend), method("Usage", l.usage)},
	}, nil)
	ln := load.Listen()
	go func() { log.Fatal(srv.Serve(ln)) }()

	conn, err := grpc.NewClient("passthrough:///"+ln.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	call := func(name string) func(int) error {
		return func(i int) error {
			req := wrapperspb.String(fmt.Sprint("tenant-", i%12))
			return conn.Invoke(context.Background(), "/"+serviceName+"/"+name, req, new(text))
		}
	}
	load.Run(
		load.Stream{Every: 12 * time.Millisecond, Burst: 8, Call: call("Spend")},
		load.Stream{Every: 6 * time.Millisecond, Call: call("Usage")},
	)
	rec.Print()
}
