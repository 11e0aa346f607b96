package main

import (
	"time"

	_ "example.com/dumps/drive"
)

func tokens(text string) <-chan rune {
	out := make(chan rune)
	go func() {
		defer close(out)
		for _, r := range text {
			out <- r // root
		}
	}()
	return out
}

func valid(text string) bool {
	for token := range tokens(text) {
		time.Sleep(5 * time.Millisecond)
		if token == '!' {
			return false // root
		}
	}
	return true
}

func main() {
	for {
		valid("abcd!ef")
	}
}
