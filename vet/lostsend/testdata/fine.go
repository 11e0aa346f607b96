package a

import (
	"context"
	"log"
	"sync"
	"time"
)

func compute() int { return 1 }

func buffered(ctx context.Context, size int) {
	one, some := make(chan int, 1), make(chan int, size)
	go func() { one <- compute() }()
	go func() { some <- compute() }()
	select {
	case <-one:
	case <-some:
	case <-ctx.Done():
	}
}

func drained(ctx context.Context) {
	now, later := make(chan int), make(chan int)
	go func() { now <- compute() }()
	go func() { later <- compute() }()
	select {
	case <-now:
	case <-ctx.Done():
		<-now
	}
	select {
	case <-later:
	case <-ctx.Done():
		go func() {
			for range later {
			}
		}()
	}
}

func passedOn(ctx context.Context, keep func(chan int)) chan int {
	kept, returned := make(chan int), make(chan int)
	go func() { kept <- compute() }()
	go func() { returned <- compute() }()
	select {
	case <-kept:
	case <-returned:
	case <-ctx.Done():
		keep(kept)
	}
	return returned
}

func senderGivesUp(ctx context.Context) {
	result := make(chan int)
	go func() {
		select {
		case result <- compute():
		case <-ctx.Done():
		}
	}()
	select {
	case <-result:
	case <-ctx.Done():
	}
}

func oneOrTheOther(try func() error) {
	result, failure := make(chan int), make(chan error)
	go func() {
		if err := try(); err != nil {
			failure <- err
			return
		}
		result <- compute()
	}()
	select {
	case <-result:
	case <-failure:
	}
}

func doneAfterAllSends(n int) {
	values, done := make(chan int), make(chan struct{})
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() { values <- compute() })
	}
	go func() {
		wg.Wait()
		close(done)
	}()
	for {
		select {
		case <-values:
		case <-done:
			return
		}
	}
}

func comesBack(progress *time.Ticker) {
	result := make(chan int)
	go func() { result <- compute() }()
	for {
		select {
		case <-result:
			return
		case <-progress.C:
			if compute() > 0 {
				break
			}
		}
	}
}

func endsTheProgram() {
	result := make(chan int)
	go func() { result <- compute() }()
	select {
	case <-result:
	case <-time.After(time.Second):
		log.Fatal("too slow")
	}
}

func onlyCloses(ctx context.Context) {
	done := make(chan struct{})
	go func() { close(done) }()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

func receivesOnDemand(ctx context.Context) func() {
	result := make(chan int)
	go func() { result <- compute() }()
	return func() {
		select {
		case <-result:
		case <-ctx.Done():
		}
	}
}

func whenDone(group *sync.WaitGroup) <-chan bool {
	finished := make(chan bool)
	go closeAfter(group, finished)
	return finished
}

func closeAfter(group *sync.WaitGroup, finished chan bool) {
	group.Wait()
	close(finished)
}

func otherCaseWaitsForTheGroup() int {
	var group sync.WaitGroup
	found := make(chan int)
	group.Go(func() { found <- compute() })
	select {
	case v := <-found:
		return v
	case <-whenDone(&group):
		return 0
	}
}

func otherCaseIsClosedAfterTheGroup() {
	var group sync.WaitGroup
	found, finished := make(chan int), make(chan bool)
	group.Add(1)
	go func() {
		defer group.Done()
		found <- compute()
	}()
	go closeAfter(&group, finished)
	select {
	case <-found:
	case <-finished:
	}
}
