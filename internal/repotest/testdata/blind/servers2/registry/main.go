// Registry tracks service instances and copies its table to an archive.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"net/http"
	"path"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

const serviceName = "discovery.Registry"

type registry struct {
	client  *http.Client
	archive string

	mu   sync.RWMutex
	seen map[string]time.Time
}

func (r *registry) resolve(_ context.Context, name *text) (*text, error) {
	r.mu.RLock()
	at, ok := r.seen[name.GetValue()]
	r.mu.RUnlock()
	if !ok {
		return nil, status.Error(codes.NotFound, "unknown instance")
	}
	return wrapperspb.String(at.Format(time.RFC3339)), nil
}

func (r *registry) heartbeat(_ context.Context, name *text) (*text, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[name.GetValue()] = time.Now()
	return name, nil
}

func (r *registry) backUp() error {
	if *fixed {
		return r.upload(r.table())
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.upload(r.seen)
}

func (r *registry) table() map[string]time.Time {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return maps.Clone(r.seen)
}

func (r *registry) upload(table map[string]time.Time) error {
	body, err := json.Marshal(table)
	if err != nil {
		return err
	}
	resp, err := r.client.Post(r.archive+"/objects", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (r *registry) maintain() {
	for range time.Tick(450 * time.Millisecond) {
		if err := r.backUp(); err != nil {
			log.Print("back up: ", err)
		}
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
	flag.Parse()
	r := &registry{client: load.NewClient(), seen: make(map[string]time.Time)}
	r.archive = load.Backend("POST /objects", 50*time.Millisecond, "")
	for i := range 200 {
		r.seen[fmt.Sprint("node-", i)] = time.Now()
	}
	go r.maintain()

	var rec load.Recorder
	srv := grpc.NewServer(grpc.UnaryInterceptor(
		func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			defer rec.Observe(path.Base(info.FullMethod), time.Now())
			return next(ctx, req)
		}))
	srv.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName,
		Methods:     []grpc.MethodDesc{method("Resolve", r.resolve), method("Heartbeat", r.heartbeat)},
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
			req := wrapperspb.String(fmt.Sprint("node-", i%200))
			return conn.Invoke(context.Background(), "/"+serviceName+"/"+name, req, new(text))
		}
	}
	load.Run(
		load.Stream{Every: 4 * time.Millisecond, Call: call("Resolve")},
		load.Stream{Every: 20 * time.Millisecond, Call: call("Heartbeat")},
	)
	rec.Print()
}
