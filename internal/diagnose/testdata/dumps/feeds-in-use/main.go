// Many goroutines wait on a channel or a pipe of their own, and each still has its other end.
package main

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type feed struct{ rows chan int }

func open() *feed {
	f := &feed{rows: make(chan int)}
	go func() {
		for row := 0; ; row++ {
			f.rows <- row
		}
	}()
	return f
}

func follow(f *feed, out io.Writer) {
	for row := range f.rows {
		fmt.Fprintln(out, row)
		time.Sleep(time.Second)
	}
}

func subscribe() {
	lines, out := io.Pipe()
	go io.Copy(io.Discard, lines)
	f := open()
	go func() {
		defer out.Close()
		follow(f, out)
	}()
}

func main() {
	for range 25 {
		go subscribe()
	}
	drive.Serve(http.NotFoundHandler(), "/")
}
