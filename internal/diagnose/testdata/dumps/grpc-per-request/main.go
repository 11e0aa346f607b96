package main

import (
	"net/http"

	"example.com/dumps/drive"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

func state(w http.ResponseWriter, r *http.Request) {
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	conn, err := grpc.NewClient("passthrough:///unused", plain) // root
	if err != nil {
		return
	}
	if r.URL.Path == "/cached" {
		return
	}
	defer conn.Close()
	w.Write([]byte(conn.GetState().String()))
}

func main() { drive.Serve(http.HandlerFunc(state), "/cached", "/cached", "/fresh") }
