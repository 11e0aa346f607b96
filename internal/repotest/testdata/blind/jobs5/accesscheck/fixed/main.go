// Accesscheck finds the groups that link a user to a document.
package main

import (
	"context"
	"fmt"
	"time"
)

type Store struct{ latency time.Duration }

// Scan streams matching group IDs, a page at a time.
func (s Store) Scan(ctx context.Context, pages, stride int) <-chan []int {
	out := make(chan []int)
	go func() {
		defer close(out)
		for p := range pages {
			time.Sleep(s.latency)
			ids := make([]int, 50)
			for i := range ids {
				ids[i] = (p*len(ids) + i) * stride
			}
			select {
			case out <- ids:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

func intersect[T comparable](left, right <-chan []T) (shared int) {
	seen := map[T]int{}
	mark := func(ids []T) {
		for _, id := range ids {
			if seen[id]++; seen[id] == 2 {
				shared++
			}
		}
	}
	for left != nil || right != nil {
		select {
		case ids, ok := <-left:
			if !ok {
				left = nil
			}
			mark(ids)
		case ids, ok := <-right:
			if !ok {
				right = nil
			}
			mark(ids)
		}
	}
	return shared
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	store := Store{latency: 12 * time.Millisecond}
	links := 0
	for doc := range 5 {
		userGroups := store.Scan(ctx, 2, 7+doc)
		docGroups := store.Scan(ctx, 22, 3)
		links += intersect(userGroups, docGroups)
	}
	fmt.Println("links:", links)
}
