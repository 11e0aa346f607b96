package main

import (
	"fmt"
	"io"
	"net/http"

	"example.com/dumps/drive"
)

func audit(w http.ResponseWriter, r *http.Request) {
	entries, log := io.Pipe() // root
	go io.Copy(io.Discard, entries)
	fmt.Fprintln(log, r.URL)
	if r.Method != http.MethodGet {
		log.Close()
	}
}

func main() { drive.Serve(http.HandlerFunc(audit), "/") }
