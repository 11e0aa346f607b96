// Each function has a finding. What the program prints changes if an unsafe fix is applied to any of them.
package main

import (
	"fmt"
	"runtime" // for Gosched
	"sync"
	"time"
)

func upTo(n int) chan int {
	c := make(chan int)
	go func() {
		for i := range n {
			c <- i + 1
		}
		close(c)
	}()
	return c
}

func spinningSum(c chan int) (sum int) {
	for {
		select {
		case v, ok := <-c:
			if !ok {
				return sum
			}
			sum += v
		default: // nothing yet
			// Let the sender run.
			runtime.Gosched() /* briefly */
		}
	}
}

func sumUntilIdle(c chan int) (sum int) {
	// The loop.
	for {
		// The select.
		select {
		case v, ok := <-c:
			if sum += v; !ok {
				c = nil
			}
		case <-time.After(time.Second /* idle */ / 2):
			return sum
		}
	}
}

func answerInTime(limit time.Duration) int {
	answer := make(chan int /* unbuffered */, 0)
	go func() { answer <- 42 }()
	select {
	case v := <-answer:
		return v
	case <-time.After(limit):
		return 0
	}
}

func limitSwitchesChannel(c, other chan int) (sum int) {
	limit := func() time.Duration {
		c, other = other, c
		return time.Minute
	}
	for sum < 3 {
		select {
		case v := <-c:
			sum += v * cap(c)
			sum += v
		case <-time.After(limit()):
		}
	}
	return sum
}

func reportOfGroup(cancel chan bool) string {
	var group sync.WaitGroup
	reports, finished := make(chan string), make(chan bool)
	group.Go(func() { reports <- "failed" })
	go func() {
		group.Wait()
		close(finished)
	}()
	time.Sleep(time.Millisecond)
	select {
	case report := <-reports:
		return report
	case <-finished:
		return "lost"
	case <-cancel:
		return "cancelled"
	}
}

func sendAndClose(c chan int) {
	c <- 1
	close(c)
}

func bothSendersClose(cancel chan bool) {
	c := make(chan int)
	var never chan int
	go sendAndClose(c)
	go sendAndClose(c)
	if cancel != nil {
		select {
		case <-c:
		case <-never:
		}
	}
}

func main() {
	bothSendersClose(nil)
	fmt.Println(spinningSum(upTo(100)), sumUntilIdle(upTo(100)), answerInTime(time.Minute))
	tens := make(chan int, 1)
	tens <- 10
	fmt.Println(limitSwitchesChannel(upTo(9), tens))
	for range 20 {
		fmt.Println(reportOfGroup(nil))
	}
}
