package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

type Resolver interface{ Resolve(name string) string }

type Registry struct {
	sync.RWMutex
	aliases  map[string]string
	resolver Resolver
}

func (r *Registry) Resolve(name string) string {
	r.RLock() // root
	target := r.aliases[name]
	r.RUnlock()
	return target
}

func (r *Registry) Describe(names ...string) (out []string) {
	r.RLock()
	for _, name := range names {
		time.Sleep(10 * time.Millisecond)
		out = append(out, r.resolver.Resolve(name)) // root
	}
	r.RUnlock()
	return out
}

func (r *Registry) reload() {
	for range time.Tick(25 * time.Millisecond) {
		r.Lock()
		r.aliases = map[string]string{"a": "b"}
		r.Unlock()
	}
}

func main() {
	r := &Registry{}
	r.resolver = r
	go r.reload()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /describe", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, r.Describe("a", "b", "c")) })
	mux.HandleFunc("GET /resolve", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, r.Resolve("a")) })
	drive.Serve(mux, "/describe", "/resolve", "/resolve")
}
