package a

import "sync"

type cache[T any] struct {
	mu    sync.RWMutex
	items []T
	next  *cache[T]
}

func (c *cache[T]) Add(item T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = append(c.items, item)
}

func (c *cache[T]) Len() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.items)
}

func (c *cache[T]) Empty() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.Len() == 0 // want "read lock that is already held"
}

func size(c *cache[int]) int { return c.Len() }

type server struct {
	sync.RWMutex
	users cache[int]
}

func (s *server) throughFieldAndFunction(early bool) int {
	s.users.mu.RLock()
	if early {
		s.users.mu.RUnlock()
		return 0
	}
	n := size(&s.users) // want "already held"
	s.users.mu.RUnlock()
	return n + size(&s.users)
}

func (s *server) embedded() {
	s.Lock()
	s.Unlock()
	s.RLock()
	s.users.Len()
	s.RWMutex.RLock() // want "already held"
}

func (c *cache[T]) otherValues() {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c = c.next; c != nil {
		c.Len()
	}
}

func (c *cache[T]) otherValue() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.next.Len()
}

func (c *cache[T]) later() func() int {
	defer c.Len()
	c.mu.RLock()
	defer c.mu.RUnlock()
	go c.Len()
	return func() int { return c.Len() }
}

func (c *cache[T]) release() { c.mu.RUnlock() }

func (c *cache[T]) releasedByCallee() {
	c.mu.RLock()
	c.release()
	c.Len()
}

func (c *cache[T]) releasedOnBothBranches(x bool) {
	c.mu.RLock()
	if x {
		c.mu.RUnlock()
	} else {
		c.mu.RUnlock()
	}
	c.Len()
}

func (c *cache[T]) count(locked bool) int {
	if !locked {
		return c.Len()
	}
	return len(c.items)
}

func (c *cache[T]) saysItIsLocked() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.count(true)
}

var neverWritten sync.RWMutex

func noWriter() {
	neverWritten.RLock()
	neverWritten.RLock()
}
