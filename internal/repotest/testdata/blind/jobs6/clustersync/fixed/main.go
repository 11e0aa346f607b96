// Clustersync reconciles database clusters; one worker owns each cluster.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

const workers = 8

type cluster struct {
	namespace, name string
	replicas        int
}

type controller struct {
	queues [workers]chan cluster
}

func (c *controller) workerFor(cl cluster) uint32 {
	return crc32.ChecksumIEEE([]byte(cl.namespace+"/"+cl.name)) % workers
}

// reconcile applies the cluster's manifest through the API server.
func reconcile(ctx context.Context, cl cluster) (int, error) {
	select {
	case <-time.After(time.Duration(6+cl.replicas) * time.Millisecond):
		return cl.replicas, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func list() []cluster {
	var all []cluster
	for i := range 240 {
		ns := "default"
		if i%4 == 0 {
			ns = fmt.Sprintf("team-%d", i%23)
		}
		all = append(all, cluster{ns, fmt.Sprintf("pg-%d", i), 1 + i%3})
	}
	return all
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d clusters synced", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var synced atomic.Int64
	go reportProgress(ctx, &synced)
	var c controller
	var wg sync.WaitGroup
	pods := make(chan int, workers)
	for i := range c.queues {
		c.queues[i] = make(chan cluster, 256)
		wg.Go(func() {
			for cl := range c.queues[i] {
				n, err := reconcile(ctx, cl)
				if err != nil {
					log.Fatal(err)
				}
				pods <- n
			}
		})
	}
	go func() {
		for _, cl := range list() {
			c.queues[c.workerFor(cl)] <- cl
		}
		for _, q := range c.queues {
			close(q)
		}
		wg.Wait()
		close(pods)
	}()
	total := 0
	for n := range pods {
		total += n
		synced.Add(1)
	}
	fmt.Println("clusters", synced.Load(), "pods", total)
}
