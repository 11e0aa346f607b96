package main

import (
	"fmt"
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type feed struct{ rows chan int }

func (f *feed) Rows() <-chan int { return f.rows }

func open() *feed {
	f := &feed{rows: make(chan int)}
	go func() {
		for row := 0; ; row++ {
			f.rows <- row // root
		}
	}()
	return f
}

func preview(w http.ResponseWriter, r *http.Request) {
	rows := open().Rows()
	for range 3 {
		time.Sleep(50 * time.Millisecond)
		fmt.Fprintln(w, <-rows)
	}
}

func main() { drive.Serve(http.HandlerFunc(preview), "/") }
