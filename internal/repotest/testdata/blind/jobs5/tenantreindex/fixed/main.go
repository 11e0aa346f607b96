// Tenantreindex rebuilds the search index of every tenant.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type Tenant struct {
	ID    int
	Pages int
}

// listTenants returns tenants in order of sign-up.
func listTenants() []Tenant {
	tenants := make([]Tenant, 160)
	for i := range tenants {
		tenants[i] = Tenant{ID: i, Pages: 1 + i%2}
		if i < 20 {
			tenants[i].Pages = 14 + i%5
		}
	}
	return tenants
}

// indexPage stands in for a bulk request to the search cluster.
func indexPage(tenant, page int) int {
	time.Sleep(4 * time.Millisecond)
	return 400 + (tenant*13+page*7)%100
}

func reindex(t Tenant) (docs int) {
	for page := range t.Pages {
		docs += indexPage(t.ID, page)
	}
	return docs
}

func forEach[T any](workers int, items []T, fn func(T)) {
	var wg sync.WaitGroup
	var next atomic.Int64
	for range workers {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				fn(items[i])
			}
		})
	}
	wg.Wait()
}

func main() {
	workers := flag.Int("workers", 8, "requests that the cluster accepts at once")
	flag.Parse()
	var docs atomic.Int64
	forEach(*workers, listTenants(), func(t Tenant) {
		docs.Add(int64(reindex(t)))
	})
	fmt.Println("documents:", docs.Load())
}
