// rulelint checks the brackets and operators of a file of alerting rules.
package main

import (
	"flag"
	"fmt"
	"strings"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type token struct {
	kind byte // 'w' for a word, 0 at the end, otherwise the character itself
	text string
}

type lexer struct {
	src    string
	pos    int
	tokens chan token
}

func isWord(c byte) bool {
	return c == '_' || c == '.' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z'
}

func (l *lexer) scan() token {
	for l.pos < len(l.src) && l.src[l.pos] == ' ' {
		l.pos++
	}
	if l.pos == len(l.src) {
		return token{}
	}
	from := l.pos
	l.pos++
	if !isWord(l.src[from]) {
		return token{l.src[from], l.src[from:l.pos]}
	}
	for l.pos < len(l.src) && isWord(l.src[l.pos]) {
		l.pos++
	}
	return token{'w', l.src[from:l.pos]}
}

func (l *lexer) run() {
	defer close(l.tokens)
	for t := l.scan(); t.kind != 0; t = l.scan() {
		l.tokens <- t
	}
}

func lex(src string) *lexer {
	l := &lexer{src: src}
	if !*fixed {
		l.tokens = make(chan token)
		go l.run()
	}
	return l
}

func (l *lexer) next() token {
	if l.tokens == nil {
		return l.scan()
	}
	return <-l.tokens
}

func check(src string) (rules, bad int) {
	l := lex(src)
	depth, last := 0, byte(0)
	for t := l.next(); t.kind != 0; t = l.next() {
		switch t.kind {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\n':
			rules++
			if depth != 0 || strings.IndexByte("+-*/<>", last) >= 0 {
				bad++
			}
			depth = 0
		}
		last = t.kind
	}
	return rules, bad
}

func main() {
	flag.Parse()
	file := strings.Repeat("sum(rate(http_errors{job=api}[5m])) / sum(rate(http_total[5m])) > 0.05\n", 999) + "max(up >\n"
	start := time.Now()
	var rules, bad int
	for range 200 {
		r, b := check(file)
		rules, bad = rules+r, bad+b
	}
	fmt.Printf("rules=%d bad=%d elapsed=%v\n", rules, bad, time.Since(start).Round(time.Millisecond))
}
