package main

import (
	"fmt"
	"sync"

	_ "example.com/dumps/drive"
)

func checksum(files <-chan int, sums chan<- int, wg *sync.WaitGroup) {
	defer wg.Done()
	for file := range files {
		sums <- file * file // root
	}
}

func main() {
	files, sums := make(chan int, 100), make(chan int, 10)
	var wg sync.WaitGroup
	for range 4 {
		wg.Add(1)
		go checksum(files, sums, &wg)
	}
	for file := range 100 {
		files <- file
	}
	close(files)
	wg.Wait() // root
	close(sums)
	for sum := range sums {
		fmt.Println(sum)
	}
}
