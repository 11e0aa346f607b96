// Command everything writes a trace with every type of event that the runtime has. In its directory:
//
//	GOWORK=off go run -trimpath . | gzip -9 > ../everything.trace.gz
//	GODEBUG=traceallocfree=1 GOWORK=off go run -trimpath . brief | gzip -9 > ../allocfree.trace.gz
//	GOTOOLCHAIN=go1.N.P GOWORK=off go run -trimpath . | gzip -9 > ../everything-go1.N.trace.gz
package main

/*
#include <pthread.h>
#include <unistd.h>

extern void callback(void);

static void *callBack(void *unused) {
	callback();
	usleep(2000);
	callback();
	return 0;
}

static void callFromNewThread(void) {
	pthread_t thread;
	pthread_create(&thread, 0, callBack, 0);
	pthread_join(thread, 0);
}
*/
import "C"

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

var garbage [64][]*int

func request(ctx context.Context, n int, mu *sync.Mutex) {
	ctx, task := trace.NewTask(ctx, "request")
	defer task.End()
	trace.Log(ctx, "number", fmt.Sprint("request ", n))
	trace.WithRegion(ctx, "locked", func() {
		mu.Lock()
		defer mu.Unlock()
		runtime.Gosched()
		for i := range garbage {
			garbage[i] = make([]*int, 500)
		}
	})
}

func walk(depth int, leaves chan<- int) {
	if depth == 0 {
		leaves <- 1
		return
	}
	walk(depth-1, leaves)
	walk(depth-1, leaves)
}

func spin(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
	}
}

func round(ctx context.Context) {
	var wg sync.WaitGroup
	start := func(work func()) {
		wg.Add(1)
		go func() {
			defer wg.Done()
			work()
		}()
	}
	var mu sync.Mutex
	for n := 0; n < 8; n++ {
		start(func() { request(ctx, n, &mu) })
	}
	start(func() { C.callFromNewThread() })
	start(func() { C.usleep(30000) })
	start(func() { spin(30 * time.Millisecond) })
	start(pull)
	leaves := make(chan int)
	start(func() {
		walk(4, leaves)
		close(leaves)
	})
	for range leaves {
	}
	wg.Wait()
	runtime.ReadMemStats(new(runtime.MemStats))
}

func main() {
	runtime.GOMAXPROCS(4)
	go C.sleep(60)
	time.Sleep(time.Millisecond)
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		panic(err)
	}
	if err := trace.Start(os.Stdout); err != nil {
		panic(err)
	}
	defer trace.Stop()
	ctx, task := trace.NewTask(context.Background(), "all")
	defer task.End()
	round(ctx)
	if len(os.Args) > 1 {
		return
	}
	// The second generation starts after a second, in the midst of these.
	time.Sleep(850 * time.Millisecond)
	for i := 0; i < 8; i++ {
		round(ctx)
	}
	runtime.GOMAXPROCS(3)
	round(ctx)
}
