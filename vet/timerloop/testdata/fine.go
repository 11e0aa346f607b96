package a

import (
	"context"
	"os"
	"time"
)

func handle(int) {}

func retries(ctx context.Context, try func() error, ask func(), answers chan int, call func() chan int) {
	for try() != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	for {
		ask()
		select {
		case a := <-answers:
			if a > 0 {
				return
			}
		case <-time.After(time.Second):
		}
	}
}

func waitsForOneAnswer(answers chan int) int {
	for {
		select {
		case a := <-answers:
			return a
		case <-time.After(time.Second):
			handle(0)
		}
	}
}

func channelForEachAttempt(call func() chan int) {
	for {
		answer := call()
		select {
		case a := <-answer:
			handle(a)
		case <-time.After(time.Second):
		}
	}
}

func paced(ctx context.Context, ticker *time.Ticker, events chan int, n int) {
	for range ticker.C {
		select {
		case e := <-events:
			handle(e)
		case <-time.After(time.Second):
		}
	}
	for range n {
		<-ticker.C
		select {
		case <-events:
		case <-time.After(time.Second):
		}
	}
	for range n {
		select {
		case <-ticker.C:
			handle(0)
		case <-time.After(time.Second):
		}
	}
	for range n {
		select {
		case <-events:
		case <-time.After(time.Second):
		}
		time.Sleep(time.Second)
	}
	for e := range events {
		handle(e)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	for range events {
		<-time.After(time.Second)
	}
}

func seldom(events, out chan int, reload chan os.Signal, wake chan struct{}, n int) {
	for range 3 {
		select {
		case <-events:
		case <-time.After(time.Second):
		}
	}
	for range n {
		select {
		case <-reload:
		case <-wake:
		case <-time.After(time.Second):
		}
	}
	for e := range events {
		select {
		case out <- e:
		default: // only when out is full
			select {
			case out <- e:
			case <-time.After(time.Second):
			}
		}
	}
	var flush <-chan time.Time
	for {
		select {
		case <-events:
			if flush == nil {
				flush = time.After(time.Second)
			}
		case <-flush:
			flush = nil
		}
	}
}

func deadlineForEachJob(jobs chan func() int) {
	for job := range jobs {
		result := make(chan int, 1)
		go func() { result <- job() }()
		select {
		case <-result:
		case <-time.After(time.Second):
		}
	}
}

func timerForEachBatch(events chan int) {
	for first := range events {
		handle(first)
		full := time.After(time.Second)
		for open := true; open; {
			select {
			case e := <-events:
				handle(e)
			case <-full:
				open = false
			}
		}
	}
}
