// Certdesk takes requests to renew certificates.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type message struct {
	Domain string `json:"domain,omitempty"`
	Serial int64  `json:"serial,omitempty"`
}

// serverOptions are common to all the tiers of the deployment.
func serverOptions(extra ...grpc.ServerOption) []grpc.ServerOption {
	return append(extra, grpc.ForceServerCodec(load.JSON{}), grpc.MaxRecvMsgSize(1<<20))
}

func storageOptions() []grpc.ServerOption {
	streams := uint32(6)
	if *fixed {
		streams = 1000
	}
	return serverOptions(grpc.MaxConcurrentStreams(streams))
}

type desk struct {
	storage *grpc.ClientConn
	blocked map[string]bool
}

func (d *desk) Renew(ctx context.Context, in *message) (*message, error) {
	if d.blocked[in.Domain] {
		return nil, errors.New("domain is not allowed")
	}
	out := new(message)
	if err := d.storage.Invoke(ctx, "/pki.Storage/Insert", in, out); err != nil {
		return nil, err
	}
	return out, nil
}

func (d *desk) Policy(_ context.Context, in *message) (*message, error) {
	if d.blocked[in.Domain] {
		return nil, errors.New("domain is not allowed")
	}
	return in, nil
}

// storageStandIn plays the storage tier, which would be another process.
type storageStandIn struct{ serial atomic.Int64 }

func (s *storageStandIn) Insert(_ context.Context, in *message) (*message, error) {
	time.Sleep(9 * time.Millisecond)
	return &message{Domain: in.Domain, Serial: s.serial.Add(1)}, nil
}

func serve(name string, impl any, opts []grpc.ServerOption, methods ...grpc.MethodDesc) string {
	s := grpc.NewServer(opts...)
	s.RegisterService(&grpc.ServiceDesc{ServiceName: name, HandlerType: (*any)(nil), Methods: methods}, impl)
	l := load.Listen()
	go s.Serve(l)
	return l.Addr().String()
}

func main() {
	flag.Parse()
	storage := serve("pki.Storage", &storageStandIn{}, storageOptions(),
		grpc.MethodDesc{MethodName: "Insert", Handler: handleInsert})
	d := &desk{storage: dial(storage), blocked: map[string]bool{"bank.test": true}}
	stats := load.NewStats("Renew", "Policy")
	user := dial(serve("pki.Desk", d, serverOptions(grpc.UnaryInterceptor(timing(stats))),
		grpc.MethodDesc{MethodName: "Renew", Handler: handleRenew},
		grpc.MethodDesc{MethodName: "Policy", Handler: handlePolicy}))
	call := func(method string) func(int) error {
		return func(i int) error {
			return user.Invoke(context.Background(), "/pki.Desk/"+method, &message{Domain: fmt.Sprintf("site%d.test", i)}, &message{})
		}
	}
	load.Run(
		load.Stream{Rate: 220, Do: call("Renew")},
		load.Stream{Every: 700 * time.Millisecond, Group: 70, Do: call("Renew")},
		load.Stream{Rate: 150, Do: call("Policy")},
	)
	stats.Print()
}

func handleRenew(srv any, ctx context.Context, dec func(any) error, ic grpc.UnaryServerInterceptor) (any, error) {
	in := new(message)
	if err := dec(in); err != nil {
		return nil, err
	}
	call := func(ctx context.Context, req any) (any, error) { return srv.(*desk).Renew(ctx, req.(*message)) }
	if ic == nil {
		return call(ctx, in)
	}
	return ic(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/pki.Desk/Renew"}, call)
}

func handlePolicy(srv any, ctx context.Context, dec func(any) error, ic grpc.UnaryServerInterceptor) (any, error) {
	in := new(message)
	if err := dec(in); err != nil {
		return nil, err
	}
	call := func(ctx context.Context, req any) (any, error) { return srv.(*desk).Policy(ctx, req.(*message)) }
	if ic == nil {
		return call(ctx, in)
	}
	return ic(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/pki.Desk/Policy"}, call)
}

func handleInsert(srv any, ctx context.Context, dec func(any) error, ic grpc.UnaryServerInterceptor) (any, error) {
	in := new(message)
	if err := dec(in); err != nil {
		return nil, err
	}
	call := func(ctx context.Context, req any) (any, error) {
		return srv.(*storageStandIn).Insert(ctx, req.(*message))
	}
	if ic == nil {
		return call(ctx, in)
	}
	return ic(ctx, in, &grpc.UnaryServerInfo{Server: srv, FullMethod: "/pki.Storage/Insert"}, call)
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
