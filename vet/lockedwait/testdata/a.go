package a

import (
	"database/sql"
	"net"
	"net/http"
	"sync"
	"time"
)

type client struct {
	mu      sync.RWMutex
	dialing sync.Mutex
	status  int
	conn    net.Conn
}

func (c *client) Status() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.status
}

func (c *client) refresh(url string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if response, err := http.Get(url); err == nil { // want "this waits for the network while a mutex is held"
		c.status = response.StatusCode
	}
}

func backOff(attempt int) { time.Sleep(time.Duration(attempt) * time.Second) }

func (c *client) retry() {
	c.mu.Lock()
	for attempt := range 3 {
		backOff(attempt) // want "this sleeps"
	}
	c.mu.Unlock()
}

func (c *client) pause() {
	c.mu.Lock()
	<-time.After(time.Second) // want "this sleeps"
	c.mu.Unlock()
}

func (c *client) query(db *sql.DB) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return db.QueryRow("SELECT 1").Err() // want "network"
}

func (c *client) releasesFirst() {
	c.mu.Lock()
	for c.status == 0 {
		c.mu.Unlock()
		time.Sleep(time.Second)
		c.mu.Lock()
	}
	c.mu.Unlock()
	time.Sleep(time.Second)
}

func (c *client) leftAlone(done chan bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	go backOff(1)
	c.conn.Write(nil)
	time.Sleep(time.Microsecond)
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}

func (c *client) onlySerialisesDials(address string) {
	c.dialing.Lock()
	defer c.dialing.Unlock()
	c.conn, _ = net.Dial("tcp", address)
}

type options struct{ delay bool }

func start(o options) {
	if o.delay {
		time.Sleep(time.Second)
	}
}

func (c *client) sleepsAreNotReached() {
	c.mu.Lock()
	defer c.mu.Unlock()
	start(options{})
	c.retry()
}

func newClient(address string) *client {
	c := &client{}
	c.connect(address)
	c.mu.Lock()
	defer c.mu.Unlock()
	backOff(1)
	return c
}

func (c *client) connect(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn, _ = net.Dial("tcp", address)
}
