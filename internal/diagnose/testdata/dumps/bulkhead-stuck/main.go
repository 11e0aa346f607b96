package main

import (
	"net"
	"net/http"

	"example.com/dumps/drive"
)

func main() {
	silent, _ := net.Listen("tcp", "127.0.0.1:0")
	defer silent.Close()
	slots := make(chan struct{}, 2) // root
	drive.Saturate(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		slots <- struct{}{}
		defer func() { <-slots }()
		if response, err := http.Get("http://" + silent.Addr().String()); err == nil { // root
			response.Body.Close()
		}
	}), 16, "/")
}
