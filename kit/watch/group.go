package watch

import "time"

// A crew is goroutines that can be waited for with a time limit, which a
// WaitGroup allows only at the price of one more goroutine.
type crew []chan struct{}

func (c *crew) start(f func()) {
	done := make(chan struct{})
	*c = append(*c, done)
	go func() {
		defer close(done)
		f()
	}()
}

func (c *crew) wait(limit time.Duration) {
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
