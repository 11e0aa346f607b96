package main

import (
	"fmt"
	"sync"
	"time"

	_ "example.com/dumps/drive"
)

func main() {
	go func() {
		for range time.Tick(time.Second) {
			fmt.Print()
		}
	}()
	rows := make(chan int)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for row := range rows { // root
				time.Sleep(time.Duration(row))
			}
		})
	}
	for row := range 100 {
		rows <- row
	}
	wg.Wait() // root
}
