package schedtrace

import (
	"bytes"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/target/schedrecord"
)

const (
	// maxHeadLines is how many of the program's own lines may come in the middle of a record's head.
	maxHeadLines = 40
	// maxHeadBytes leaves room for the queues of thousands of Ps.
	maxHeadBytes = 64 << 10
)

// parser gathers the text of one record at a time.
type parser struct {
	records []summary.Record
	// details has the P and G lines that came before each record, and last those after the final one.
	details []schedrecord.Details

	open        bool
	at          time.Duration
	head        []byte // the open record's first line, with whatever tore it
	linesLeft   int    // that the head may still take
	hasProcs    bool
	openDetails schedrecord.Details
}

func newParser() *parser { return &parser{details: make([]schedrecord.Details, 1)} }

// addLines takes whole lines. Most of a log has no record in it, and goes by in one step.
func (p *parser) addLines(text []byte) {
	if !p.wants(text) {
		return
	}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimRight(line, "\r\n"); p.wants(line) {
			p.addLine(line)
		}
	}
}

func (p *parser) wants(text []byte) bool {
	return p.linesLeft > 0 || schedrecord.MayStart(text) || schedrecord.MayHaveDetails(text)
}

func (p *parser) addLine(line []byte) {
	if bytes.IndexByte(line, ansi.ESC) >= 0 {
		line = []byte(ansi.Strip(string(line)))
	}
	from := 0
	for start, ok := schedrecord.NextStart(line, 0); ok; start, ok = schedrecord.NextStart(line, start.To) {
		if start.AtField && !p.hasProcs && p.linesLeft > 0 {
			p.hasProcs = true
			continue
		}
		p.add(line[from:start.From], "")
		p.finish()
		p.open = true
		p.at = start.At
		p.hasProcs = start.AtField
		p.linesLeft = maxHeadLines + 1
		from = start.From
	}
	p.add(line[from:], "\n")
}

func (p *parser) add(text []byte, end string) {
	p.openDetails.Add(text)
	if p.linesLeft == 0 {
		return
	}
	p.head = append(p.head, text[:min(len(text), maxHeadBytes)]...)
	p.head = append(p.head, end...)
	p.linesLeft--
	if len(p.head) > maxHeadBytes || schedrecord.HeadIsComplete(p.head) {
		p.linesLeft = 0
	}
}

// finish keeps the open record, if it is one.
func (p *parser) finish() {
	if record, ok := p.record(); ok {
		p.records = append(p.records, record)
		p.details = append(p.details, p.openDetails)
	} else {
		p.details[len(p.records)].Merge(p.openDetails)
	}
	*p = parser{records: p.records, details: p.details, head: p.head[:0]}
}

func (p *parser) record() (summary.Record, bool) {
	if !p.open {
		return summary.Record{}, false
	}
	head := schedrecord.ParseHead(p.head)
	record := summary.Record{
		At: p.at, Procs: head.Procs, IdleProcs: head.IdleProcs, Threads: head.Threads, IdleThreads: head.IdleThreads,
		Global: head.Global, Local: head.Local, Goroutines: summary.Unknown,
	}
	// Programs log their own "gomaxprocs=8", so with no SCHED before it a record needs a scheduler's field too.
	hasTime := p.at != schedrecord.Unknown
	return record, hasTime && head.Fields > 0 || head.IdleProcs != schedrecord.Unknown || head.Global != schedrecord.Unknown
}

// detailedRecords returns the records with what their P and G lines say. Those follow their head, unless the
// log's lines are newest first.
func (p *parser) detailedRecords() []summary.Record {
	reversed, forward := 0, 0
	for _, details := range p.details {
		if details.Reversed {
			reversed++
		} else if details.Procs > 0 {
			forward++
		}
	}
	own := p.details[1:]
	if reversed > forward {
		own = p.details
	}
	for i := range p.records {
		record := &p.records[i]
		if record.Local == summary.Unknown && own[i].Procs == record.Procs {
			record.Local = own[i].Queued
		}
		// With lines for too many Ps, a head was lost, and these are the details of two records.
		if own[i].Goroutines > 0 && (record.Procs == summary.Unknown || own[i].Procs <= record.Procs) {
			record.Goroutines = own[i].Goroutines
		}
	}
	return p.records
}
