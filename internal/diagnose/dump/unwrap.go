package dump

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// deepestWrapping allows for a JSON log inside a container's JSON log inside a search result.
const deepestWrapping = 4

// escapes are how syslog, and a string pasted without its quotes, spell a tab and a line's end.
var escapes = strings.NewReplacer("#011", "\t", "#012", "\n", `\n`, "\n", `\t`, "\t", `\r`, "", "\u00a0", " ")

// unwrap handles a line that is not the runtime's as it stands, but may hold some that are.
func (p *Parser) unwrap(line []byte, depth int) (handled bool) {
	switch {
	case depth >= deepestWrapping:
		return false
	case bytes.HasSuffix(line, []byte(`"}]:`)) && !bytes.Contains(line, []byte(`\n\t`)): // a header with labels
		return false
	case bytes.IndexByte(line, '"') >= 0 && p.unquoteAll(line, depth):
		return true
	case bytes.Contains(line, []byte(`\n\t`)):
		p.text([]byte(escapes.Replace(string(line))), depth+1)
		return true
	}
	return false
}

// clean undoes what terminals, syslog and web pages do to the characters of a line.
func clean(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = []byte(ansi.Strip(string(line)))
	}
	if bytes.Contains(line, []byte("#01")) || bytes.Contains(line, []byte("\u00a0")) {
		line = []byte(escapes.Replace(string(line)))
	}
	if bytes.Contains(line, []byte("&#")) || bytes.Contains(line, []byte("&lt;")) {
		line = []byte(html.UnescapeString(string(line)))
	}
	return line
}

// unquoteAll reads the quoted strings of a line of JSON, logfmt or CSV that hold a part of a dump.
func (p *Parser) unquoteAll(line []byte, depth int) (handled bool) {
	// Docker splits a long line into records, and only the last ends in a newline.
	docker := bytes.HasPrefix(line, []byte(`{"log":"`))
	for field := 0; ; field++ {
		_, quoted, found := bytes.Cut(line, []byte(`"`))
		if !found {
			return handled
		}
		var value []byte
		value, line = unquote(quoted)
		if docker && field == 1 {
			p.split = append(p.split, value...)
			if bytes.HasSuffix(value, []byte("\n")) || len(line) == 0 {
				p.flushSplit(depth + 1)
			}
			return true
		}
		if p.holdsDump(value) {
			p.text(value, depth+1)
			handled = true
		}
	}
}

func (p *Parser) flushSplit(depth int) {
	whole := p.split
	p.split = nil
	p.text(whole, depth)
}

// holdsDump tells a part of a dump from a record's other fields, such as its caller or its own stack.
func (p *Parser) holdsDump(value []byte) bool {
	value = bytes.TrimRight(value, " \r\n")
	if bytes.Contains(value, []byte("goroutine")) || reasonIn(value) != nil {
		return true
	}
	if len(value) == 0 || bytes.IndexByte(value, '\n') >= 0 {
		return false
	}
	_, _, isCall := parseCall(value)
	_, _, isPosition := parsePosition(value)
	_, _, isCreator := parseCreator(value)
	// A record's caller looks like a position too, but has no indentation and no offset.
	isPosition = isPosition && (isSpace(value[0]) || bytes.Contains(value, []byte(" +0x")))
	inProfile := p.inProfile && bytes.Contains(value, []byte("0x"))
	return isCall || isPosition || isCreator || inProfile || bytes.HasSuffix(value, []byte("elided..."))
}

// unquote reads up to the closing quote, or to the end of a string that was cut off.
func unquote(quoted []byte) (value, rest []byte) {
	for {
		stop := bytes.IndexAny(quoted, `"\`)
		if stop < 0 {
			return append(value, quoted...), nil
		}
		value, quoted = append(value, quoted[:stop]...), quoted[stop:]
		if quoted[0] == '"' {
			return value, quoted[1:]
		}
		const maxEscape = len(`\U0010ffff`)
		escape := string(quoted[:min(len(quoted), maxEscape)])
		char, _, tail, err := strconv.UnquoteChar(escape, '"')
		if err != nil { // JSON also has \/
			quoted = quoted[1:]
			continue
		}
		value, quoted = utf8.AppendRune(value, char), quoted[len(escape)-len(tail):]
	}
}

var reasons = []string{"panic: ", "fatal error: ", "SIGQUIT: ", "SIGABRT: ", "SIGSEGV: "}

// reasonIn returns the runtime's words for why it prints a dump, or nil.
func reasonIn(line []byte) []byte {
	for _, reason := range reasons {
		if at := bytes.Index(line, []byte(reason)); at >= 0 {
			return line[at:]
		}
	}
	return nil
}
