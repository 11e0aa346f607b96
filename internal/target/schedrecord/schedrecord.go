// Package schedrecord knows the syntax of the records that GODEBUG=schedtrace prints:
//
//	SCHED 100ms: gomaxprocs=2 idleprocs=0 threads=5 spinningthreads=0 idlethreads=1 runqueue=3 [4 0]
//
// The runtime prints one in many small writes, so the program's own output can tear it anywhere.
package schedrecord

import (
	"bytes"
	"regexp"
)

const (
	startWord    = "SCHED"
	firstField   = "gomaxprocs="
	detailMarker = ": status="
)

var (
	whole = regexp.MustCompile(`SCHED \d+ms: gomaxprocs=[\w=\[\] ]*\]\r?\n`)
	begun = regexp.MustCompile(`^SCHED (\d+(ms: gomaxprocs=[\w=\[\] ]*)?)?$`)
	piece = regexp.MustCompile(`SCHED |ms: gomaxprocs=| (idleprocs|idlethreads|runqueue|schedticks)=`)
)

// HasPiece reports whether text has a record, or any piece of a torn one.
func HasPiece(text []byte) bool { return piece.Match(text) }

// IsCutOff reports whether text is the start of a record and nothing else, as a process leaves that ends while printing one.
func IsCutOff(text []byte) bool { return begun.Match(text) }

// Strip returns text without its whole records. Torn ones stay, since the program's own words are in them.
func Strip(text []byte) []byte { return whole.ReplaceAll(text, nil) }

// MayStart is a quick test that fails for text in which NextStart finds nothing.
func MayStart(text []byte) bool {
	return bytes.Contains(text, []byte(startWord)) || bytes.Contains(text, []byte(firstField))
}

// MayHaveDetails is a quick test that fails for text in which Details.Add finds nothing.
func MayHaveDetails(text []byte) bool { return bytes.Contains(text, []byte(detailMarker)) }

// LastProcs returns the GOMAXPROCS of the last record in a program's output, and how many records give one.
func LastProcs(output []byte) (procs, records int) {
	for line := range bytes.Lines(output) {
		start, found := NextStart(line, 0)
		if !found || start.AtField {
			continue
		}
		if head := ParseHead(line[start.From:]); head.Procs != Unknown {
			procs = head.Procs
			records++
		}
	}
	return procs, records
}
