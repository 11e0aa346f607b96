package main

import (
	"context"
	"net/http"
	"os"
	"os/signal"
	"time"

	"example.com/dumps/drive"
)

type question struct{ answer chan int }

type shard struct {
	questions chan question
	quit      chan struct{}
}

func newShard() *shard {
	s := &shard{make(chan question), make(chan struct{})}
	go func() {
		for {
			select {
			case q := <-s.questions:
				time.Sleep(20 * time.Millisecond)
				q.answer <- 1
			case <-s.quit:
				return
			}
		}
	}()
	return s
}

func (s *shard) ask() int {
	q := question{make(chan int)}
	s.questions <- q
	return <-q.answer
}

func future(delay time.Duration) chan int {
	result := make(chan int)
	go func() {
		time.Sleep(delay)
		result <- 1
	}()
	return result
}

func inOrder() {
	var results []chan int
	for i := range 30 {
		results = append(results, future(time.Duration(i%10)*time.Millisecond))
	}
	for _, result := range results {
		time.Sleep(10 * time.Millisecond)
		<-result
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var shards []*shard
	for range 64 {
		shards = append(shards, newShard())
	}
	pace := time.Tick(100 * time.Millisecond)
	for range 50 {
		go func() { <-pace }()
	}
	go func() {
		for {
			inOrder()
		}
	}()
	go drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		for _, s := range shards[:8] {
			s.ask()
		}
	}), "/")
	<-ctx.Done()
}
