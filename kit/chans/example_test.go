package chans_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

func ExampleQueue() {
	ctx := context.Background()
	q := chans.NewQueue[int](256)
	go func() {
		defer q.Close()
		for i := range 1000 {
			if q.Send(ctx, i) != nil {
				return
			}
		}
	}()

	sum, batch := 0, make([]int, 256)
	for {
		n, err := q.Receive(ctx, batch)
		if err != nil {
			fmt.Println(sum, err)
			return
		}
		for _, v := range batch[:n] {
			sum += v
		}
	}
	// Output: 499500 chans: closed
}

func ExampleReceiver() {
	events := make(chan string, 2)
	events <- "started"
	events <- "ready"

	var receiver chans.Receiver[string]
	for {
		event, err := receiver.Receive(context.Background(), events, 10*time.Millisecond)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(event)
	}
	// Output:
	// started
	// ready
	// chans: time limit passed
}

func ExampleReplyPool() {
	type request struct {
		word  string
		reply chans.Reply[string]
	}
	requests := make(chan request)
	defer close(requests)
	go func() {
		for r := range requests {
			r.reply.Send(strings.ToUpper(r.word))
		}
	}()

	var replies chans.ReplyPool[string]
	reply := replies.Get()
	requests <- request{"hello", reply}
	fmt.Println(reply.Wait(context.Background(), time.Minute))
	// Output: HELLO <nil>
}

func ExampleReceiveIf() {
	urgent, routine := make(chan string, 1), make(chan string, 1)
	urgent <- "page the operator"
	routine <- "rotate the logs"

	for _, overloaded := range []bool{true, false} {
		select {
		case task := <-urgent:
			fmt.Println(task)
		case task := <-chans.ReceiveIf(!overloaded, routine):
			fmt.Println(task)
		}
	}
	// Output:
	// page the operator
	// rotate the logs
}

// A relay that offers its value only while it has one.
func ExampleSendIf() {
	in, out := make(chan int, 1), make(chan int, 1)
	in <- 7

	value, holding := 0, false
	for range 2 {
		select {
		case value = <-chans.ReceiveIf(!holding, in):
			holding = true
		case chans.SendIf(holding, out) <- value:
			holding = false
		}
	}
	fmt.Println(<-out)
	// Output: 7
}
