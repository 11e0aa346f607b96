// Package lockedwait reports a network call or a sleep while a mutex is held.
//
// Every goroutine that needs the mutex waits as long, even one that only reads a
// field. A slow peer then stalls them all.
//
//	c.mu.Lock()
//	defer c.mu.Unlock()
//	response, err := http.Get(url)
//	c.last = response.StatusCode
//
// Make the call first, and lock only to store its result:
//
//	response, err := http.Get(url)
//	c.mu.Lock()
//	defer c.mu.Unlock()
//	c.last = response.StatusCode
//
// It knows dials, name lookups, and requests through net/http, net/rpc,
// database/sql and gRPC. It leaves alone reads and writes on a connection, which
// a mutex usually exists to serialise, a mutex that is only ever taken around
// such waits, a value that is still being constructed, a sleep under a
// millisecond, and tests.
package lockedwait
