package schedtrace

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// The runtime prints a record in many small writes, so the program's own lines can come between any two.
	mostHeadLines = 40
	// longestHead leaves room for the queues of thousands of Ps.
	longestHead = 64 << 10
)

var (
	// A trimmed record starts at its first field.
	recordStart = regexp.MustCompile(`SCHED\s+(\d{1,12})\s*ms:|SCHED $|gomaxprocs=`)
	// A value counts only if the next field or the end of a line follows it. Otherwise the program's own digits may have run into it.
	field   = regexp.MustCompile(`(gomaxprocs|idleprocs|(?:idle|spinning)?threads|runqueue)=(\d{1,9})?`)
	isWhole = regexp.MustCompile(`^(?:\s+(?:idleprocs=|(?:idle|spinning)?threads=|needspinning=|runqueue=|gcwaiting=|\[)|[ \t]*(?:\n|$|\\[rn]|"|\.\.\.|…))`)
	queues  = regexp.MustCompile(`^\s*\[([\d\s]+)\]`)
	headEnd = regexp.MustCompile(`runqueue=\d+\s*\[[\d\s]*\]|gcwaiting=`)
	detail  = regexp.MustCompile(`\bP\d+: status=\d+ [^\n]*?runqsize=(\d{1,9})(?:\s+gfreecnt=|\s*$)|\bG\d+: status=(\d+)\(`)
)

// deadStatuses are those of goroutines that are kept only for reuse. From Go 1.26, the spares for calls from C have the second.
var deadStatuses = []string{"6", "11"}

// parser gathers the text of one record at a time.
type parser struct {
	records []summary.Record

	open      bool
	at        time.Duration
	head      strings.Builder // the record's own line, with whatever tore it
	headLines int             // past mostHeadLines once it is complete
	hasProcs  bool
	details   details
}

// details sum up the P and G lines that scheddetail adds.
type details struct{ procs, queued, goroutines int }

// wants lets the many lines that can't matter go by without being copied.
func (p *parser) wants(line []byte) bool {
	return p.open && p.headLines <= mostHeadLines ||
		bytes.Contains(line, []byte("SCHED")) || bytes.Contains(line, []byte("gomaxprocs=")) || p.open && bytes.Contains(line, []byte(": status="))
}

func (p *parser) take(line string) {
	if strings.Contains(line, "\x1b") {
		line = ansi.Strip(line)
	}
	from := 0
	for _, match := range recordStart.FindAllStringSubmatchIndex(line, -1) {
		trimmed := line[match[0]] == 'g'
		if trimmed && p.open && !p.hasProcs && p.headLines <= mostHeadLines {
			p.hasProcs = true
			continue
		}
		p.add(line[from:match[0]])
		p.finish()
		p.open, p.at, p.hasProcs, from = true, summary.Unknown, trimmed, match[0]
		if match[2] >= 0 {
			ms, _ := strconv.ParseInt(line[match[2]:match[3]], 10, 64)
			p.at = time.Duration(ms) * time.Millisecond
		}
	}
	p.add(line[from:] + "\n")
}

func (p *parser) add(text string) {
	if !p.open {
		return
	}
	if p.headLines <= mostHeadLines {
		p.head.WriteString(text[:min(len(text), longestHead)])
		if p.headLines++; p.head.Len() > longestHead || strings.Contains(text, "]") && headEnd.MatchString(p.head.String()) || strings.Contains(text, "gcwaiting=") {
			p.headLines = mostHeadLines + 1
		}
	}
	if !strings.Contains(text, ": status=") {
		return
	}
	for _, match := range detail.FindAllStringSubmatch(text, -1) {
		if queued, err := strconv.Atoi(match[1]); err == nil {
			p.details.procs, p.details.queued = p.details.procs+1, p.details.queued+queued
		} else if !slices.Contains(deadStatuses, match[2]) {
			p.details.goroutines++
		}
	}
}

// finish keeps the open record, if it is one.
func (p *parser) finish() {
	if record, ok := p.record(); ok {
		p.records = append(p.records, record)
	}
	*p = parser{records: p.records}
}

func (p *parser) record() (summary.Record, bool) {
	const unknown = summary.Unknown
	r := summary.Record{
		At: p.at, Procs: unknown, IdleProcs: unknown, Threads: unknown, IdleThreads: unknown, Global: unknown, Local: unknown, Goroutines: unknown,
	}
	// In the runtime's order, so that a word of the program's own can't pass for a field that has gone by.
	order := []struct {
		name  string
		value *int
	}{{"gomaxprocs", &r.Procs}, {"idleprocs", &r.IdleProcs}, {"threads", &r.Threads}, {"idlethreads", &r.IdleThreads}, {"runqueue", &r.Global}}
	head, found, local := p.head.String(), 0, []string(nil)
	for _, match := range field.FindAllStringSubmatchIndex(head, -1) {
		name, rest := head[match[2]:match[3]], head[match[1]:]
		for i, expected := range order {
			if expected.name != name || match[4] < 0 || !isWhole.MatchString(rest) {
				continue
			}
			*expected.value, _ = strconv.Atoi(head[match[4]:match[5]])
			order, found = order[i+1:], found+1
			if list := queues.FindStringSubmatch(rest); list != nil && name == "runqueue" {
				local = strings.Fields(list[1])
			}
			break
		}
	}
	if r.Procs == 0 {
		r.Procs = unknown
	}
	if r.Procs != unknown && r.IdleProcs > r.Procs {
		r.IdleProcs = unknown
	}
	switch {
	case len(local) > 0 && (r.Procs == unknown || len(local) == r.Procs):
		r.Local = sum(local)
	case p.details.procs == r.Procs:
		r.Local = p.details.queued
	}
	if p.details.goroutines > 0 {
		r.Goroutines = p.details.goroutines
	}
	// Programs log their own "gomaxprocs=8", so with no SCHED before it a record needs a scheduler's field too.
	return r, r.At != unknown && found > 0 || r.IdleProcs != unknown || r.Global != unknown
}

func sum(numbers []string) (total int) {
	for _, number := range numbers {
		n, err := strconv.ParseUint(number, 10, 16) // a P's queue holds 256
		if err != nil {
			return summary.Unknown
		}
		total += int(n)
	}
	return total
}
