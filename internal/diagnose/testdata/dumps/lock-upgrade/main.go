package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type timedMutex struct{ inner sync.RWMutex }

func (m *timedMutex) Lock()    { m.inner.Lock() }
func (m *timedMutex) Unlock()  { m.inner.Unlock() }
func (m *timedMutex) RLock()   { m.inner.RLock() }
func (m *timedMutex) RUnlock() { m.inner.RUnlock() }

type names struct {
	mu  timedMutex
	ids map[string]int
}

func (n *names) add(name string) int {
	n.mu.Lock() // root
	defer n.mu.Unlock()
	n.ids[name] = len(n.ids)
	return n.ids[name]
}

func (n *names) id(name string) int {
	n.mu.RLock()
	defer n.mu.RUnlock()
	if id, ok := n.ids[name]; ok {
		return id
	}
	return n.add(name) // root
}

func main() {
	n := &names{ids: map[string]int{"/": 0}}
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { n.id(r.URL.Path) }), "/", "/", "/new")
}
