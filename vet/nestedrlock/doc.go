// Package nestedrlock reports a read lock that is taken again while it is held.
//
// A sync.RWMutex admits no new reader once a writer waits. If a writer comes
// between the two calls of RLock, it waits for the first, the second waits for
// it, and every later caller waits for ever too.
//
//	func (c *cache) Full() bool {
//		c.mu.RLock()
//		defer c.mu.RUnlock()
//		return c.Len() >= c.limit // Len calls c.mu.RLock
//	}
//
// Under the lock, use code that does not lock:
//
//	return len(c.items) >= c.limit
//
// It leaves alone the same field of another value, a mutex that the package
// never locks for writing, and an RLock that a bool parameter can switch off.
package nestedrlock
