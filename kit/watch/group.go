package watch

import "time"

// A timedGroup is goroutines that can be waited for with a time limit, which a
// WaitGroup allows only at the price of one more goroutine.
type timedGroup []chan struct{}

func (c *timedGroup) start(f func()) {
	done := make(chan struct{})
	*c = append(*c, done)
	go func() {
		defer close(done)
		f()
	}()
}

func (c *timedGroup) wait(limit time.Duration) {
	timeout := time.After(limit)
	for _, done := range *c {
		select {
		case <-done:
		case <-timeout:
			return
		}
	}
}

// guard runs the user's code, and returns what it panicked with, if it did.
func guard(f func()) (panicked any) {
	defer func() { panicked = recover() }()
	f()
	return nil
}
