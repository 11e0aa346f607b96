package shard

import "sync"

type Shard struct {
	Mu    sync.RWMutex
	Items map[string]int
}

func (s *Shard) Get(key string) int {
	s.Mu.RLock()
	defer s.Mu.RUnlock()
	return s.Items[key]
}
