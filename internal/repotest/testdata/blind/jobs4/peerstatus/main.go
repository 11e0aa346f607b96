// Peerstatus samples the serving status of a gRPC peer.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	pb "google.golang.org/grpc/health/grpc_health_v1"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type peer struct {
	client pb.HealthClient
}

// serving reports the current state of a service.
func (p peer) serving(ctx context.Context, service string) (bool, error) {
	if *fixed {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
	}
	stream, err := p.client.Watch(ctx, &pb.HealthCheckRequest{Service: service})
	if err != nil {
		return false, err
	}
	resp, err := stream.Recv()
	if err != nil {
		return false, err
	}
	return resp.Status == pb.HealthCheckResponse_SERVING, nil
}

func startPeer() string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	status := health.NewServer()
	status.SetServingStatus("blobs", pb.HealthCheckResponse_SERVING)
	srv := grpc.NewServer()
	pb.RegisterHealthServer(srv, status)
	go srv.Serve(ln)
	return ln.Addr().String()
}

func main() {
	flag.Parse()
	addr := startPeer()
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	p := peer{pb.NewHealthClient(conn)}
	tick := time.NewTicker(4 * time.Millisecond)
	defer tick.Stop()
	up := 0
	for range 450 {
		<-tick.C
		ok, err := p.serving(ctx, "blobs")
		if err != nil {
			log.Fatal(err)
		}
		if ok {
			up++
		}
	}
	fmt.Println("samples up", up)
	fmt.Fprintln(os.Stderr, "goroutines", runtime.NumGoroutine())
}
