// Rulecheck parses intrusion-detection rule files and counts their options.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"sync/atomic"
	"time"
)

type lexer struct {
	input string
	items chan string
}

func lex(input string) *lexer {
	l := &lexer{input: input, items: make(chan string)}
	go l.run()
	return l
}

func (l *lexer) emit(item string) {
	l.items <- item
}

func (l *lexer) run() {
	defer close(l.items)
	start := 0
	for i := range len(l.input) {
		switch c := l.input[i]; c {
		case ' ', '\n', '(', ')', ':', ';':
			if i > start {
				l.emit(l.input[start:i])
			}
			if c != ' ' {
				l.emit(l.input[i : i+1])
			}
			start = i + 1
		}
	}
}

func parse(text string) (rules, options int) {
	for item := range lex(text).items {
		switch item {
		case "\n":
			rules++
		case ";":
			options++
		}
	}
	return rules, options
}

// ruleFile stands in for one downloaded rule set.
func ruleFile() string {
	var b strings.Builder
	for sid := range 60 {
		fmt.Fprintf(&b, "alert tcp any any -> home %d (msg:probe; flow:established; sid:%d; rev:1;)\n", 80+sid, sid)
	}
	return b.String()
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d files checked", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var checked atomic.Int64
	go reportProgress(ctx, &checked)
	text := ruleFile()
	rules, options := 0, 0
	for range 3200 {
		if err := ctx.Err(); err != nil {
			log.Fatal(err)
		}
		r, o := parse(text)
		rules += r
		options += o
		checked.Add(1)
	}
	fmt.Println("rules", rules, "options", options)
}
