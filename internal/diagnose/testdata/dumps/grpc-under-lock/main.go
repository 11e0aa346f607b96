package main

import (
	"context"
	"net"
	"net/http"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"

	"example.com/dumps/drive"
)

type silent struct {
	health.UnimplementedHealthServer
}

func (silent) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

type statuses struct {
	mu     sync.RWMutex
	client health.HealthClient
	known  map[string]string
}

func (s *statuses) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *statuses) refresh(name string) {
	defer s.lock()()
	answer, err := s.client.Check(context.Background(), &health.HealthCheckRequest{Service: name}) // root
	if err == nil {
		s.known[name] = answer.Status.String()
	}
}

func (s *statuses) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	w.Write([]byte(s.known["billing"]))
}

func main() {
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	server := grpc.NewServer()
	health.RegisterHealthServer(server, silent{})
	go server.Serve(listener)
	conn, _ := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	s := &statuses{client: health.NewHealthClient(conn), known: map[string]string{}}
	go s.refresh("billing")
	drive.Serve(s, "/")
}
