package main

import (
	"sync"
	"time"

	_ "example.com/dumps/drive"
)

func count(to int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for i := range to {
			out <- i
		}
	}()
	return out
}

func square(in <-chan int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range in {
			out <- n * n
		}
	}()
	return out
}

func merge(ins []<-chan int) <-chan int {
	out := make(chan int)
	var wg sync.WaitGroup
	for _, in := range ins {
		wg.Go(func() {
			for n := range in {
				out <- n
			}
		})
	}
	go func() {
		wg.Wait()
		close(out)
	}()
	return out
}

func upload(files int) {
	slots := make(chan struct{}, 4)
	var wg sync.WaitGroup
	for range files {
		wg.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			time.Sleep(200 * time.Millisecond)
		})
	}
	wg.Wait()
}

func main() {
	go upload(100)
	numbers := count(1e6)
	var stages []<-chan int
	for range 16 {
		stages = append(stages, square(numbers))
	}
	for range merge(stages) {
		time.Sleep(100 * time.Millisecond)
	}
}
