// Rulelint checks a file of intrusion-detection rules.
package main

import (
	"flag"
	"fmt"
	"strings"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type token struct {
	kind byte
	text string
}

const (
	eof  = 0
	word = 'w'
)

type lexer struct {
	src   string
	pos   int
	items chan token
}

func lex(src string) *lexer {
	l := &lexer{src: src}
	if !*fixed {
		l.items = make(chan token)
		go l.run()
	}
	return l
}

func (l *lexer) run() {
	for t := l.scan(); t.kind != eof; t = l.scan() {
		l.items <- t
	}
	close(l.items)
}

func (l *lexer) next() token {
	if l.items == nil {
		return l.scan()
	}
	return <-l.items
}

func (l *lexer) scan() token {
	for l.pos < len(l.src) && l.src[l.pos] == ' ' {
		l.pos++
	}
	if l.pos == len(l.src) {
		return token{}
	}
	from := l.pos
	n := strings.IndexAny(l.src[from:], " ():;\n")
	if n == 0 {
		l.pos++
		return token{kind: l.src[from]}
	}
	if n < 0 {
		n = len(l.src) - from
	}
	l.pos += n
	return token{word, l.src[from:l.pos]}
}

func lint(src string) (rules, noRev int) {
	l := lex(src)
	hasRev := false
	for t := l.next(); t.kind != eof; t = l.next() {
		switch {
		case t.kind == word && t.text == "rev":
			hasRev = true
		case t.kind == '\n':
			rules++
			if !hasRev {
				noRev++
			}
			hasRev = false
		}
	}
	return rules, noRev
}

func main() {
	flag.Parse()
	src := strings.Repeat("alert tcp $HOME any -> $EXT 80 (msg:probe; flow:established; sid:1001; rev:2;)\n"+
		"drop udp any any -> $HOME 53 (msg:tunnel; dsize:512; sid:1002;)\n", 110000)
	start := time.Now()
	rules, noRev := lint(src)
	fmt.Printf("rules=%d missing_rev=%d elapsed=%v\n", rules, noRev, time.Since(start))
}
