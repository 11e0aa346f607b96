// Placement tells the nodes of a storage cluster the time and where keys live.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type message struct {
	Key   string `json:"key,omitempty"`
	Value int64  `json:"value,omitempty"`
}

type op struct {
	path  string
	value int64
	done  chan error
}

// coordinator is this service's link to the cluster's leader.
type coordinator struct {
	client *http.Client
	leader string
	ops    chan *op
}

func (c *coordinator) run() {
	for o := range c.ops {
		o.done <- c.exchange(o)
	}
}

func (c *coordinator) exchange(o *op) error {
	return getJSON(context.Background(), c.client, c.leader+o.path, &o.value)
}

func (c *coordinator) submit(ctx context.Context, path string) (*message, error) {
	o := &op{path: path, done: make(chan error, 1)}
	c.ops <- o
	select {
	case err := <-o.done:
		return &message{Value: o.value}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *coordinator) Timestamp(ctx context.Context, _ *message) (*message, error) {
	return c.submit(ctx, "/clock")
}

func (c *coordinator) Locate(ctx context.Context, in *message) (*message, error) {
	path := "/range?key=" + in.Key
	if *fixed {
		o := &op{path: path}
		err := c.exchange(o)
		return &message{Value: o.value}, err
	}
	return c.submit(ctx, path)
}

// leaderStandIn plays the cluster's leader, which would be another process.
func leaderStandIn() string {
	var clock atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("/clock", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, clock.Add(1))
	})
	mux.HandleFunc("/range", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(14 * time.Millisecond)
		fmt.Fprint(w, rand.N(12))
	})
	return load.Serve(mux)
}

func main() {
	flag.Parse()
	c := &coordinator{client: load.Client(), leader: leaderStandIn(), ops: make(chan *op, 1024)}
	go c.run()
	stats := load.NewStats("Timestamp", "Locate")
	s := grpc.NewServer(grpc.ForceServerCodec(load.JSON{}), grpc.UnaryInterceptor(timing(stats)))
	s.RegisterService(&grpc.ServiceDesc{
		ServiceName: "cluster.Placement",
		HandlerType: (*any)(nil),
		Methods: []grpc.MethodDesc{
			{MethodName: "Timestamp", Handler: handleTimestamp},
			{MethodName: "Locate", Handler: handleLocate},
		},
	}, c)
	l := load.Listen()
	go s.Serve(l)
	node := dial(l.Addr().String())
	load.Run(
		load.Stream{Rate: 350, Do: func(int) error {
			return node.Invoke(context.Background(), "/cluster.Placement/Timestamp", &message{}, &message{})
		}},
		load.Stream{Rate: 28, Do: func(i int) error {
			return node.Invoke(context.Background(), "/cluster.Placement/Locate", &message{Key: strconv.Itoa(i)}, &message{})
		}},
	)
	stats.Print()
}

func handleTimestamp(srv any, ctx context.Context, dec func(any) error, ic grpc.UnaryServerInterceptor) (any, error) {
	in := new(message)
	if err := dec(in); err != nil {
		return nil, err
	}
	call := func(ctx context.Context, req any) (any, error) {
		return srv.(*coordinator).Timestamp(ctx, req.(*message))
	}
	if ic == nil {
		return call(ctx, in)
	}
	return ic(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/cluster.Placement/Timestamp"}, call)
}

func handleLocate(srv any, ctx context.Context, dec func(any) error, ic grpc.UnaryServerInterceptor) (any, error) {
	in := new(message)
	if err := dec(in); err != nil {
		return nil, err
	}
	call := func(ctx context.Context, req any) (any, error) { return srv.(*coordinator).Locate(ctx, req.(*message)) }
	if ic == nil {
		return call(ctx, in)
	}
	return ic(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/cluster.Placement/Locate"}, call)
}

func timing(stats *load.Stats) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		defer stats.Since(info.FullMethod, time.Now())
		return next(ctx, req)
	}
}

func dial(addr string) *grpc.ClientConn {
	cc, err := grpc.NewClient("passthrough:///"+addr, grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(load.JSON{})))
	load.Must(err)
	cc.Connect()
	return cc
}

func getJSON(ctx context.Context, c *http.Client, url string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return json.Unmarshal(body, out)
}
