// Package printed compares what a changed program prints with what the original does, word by word,
// wherever all runs of the original agree.
package printed

import (
	"bytes"
	"hash/crc64"
)

// The lines at each end are kept for their words. The rest count only in the checksums.
const (
	headLines, tailLines = 10_000, 200
	mostHeadBytes        = 1 << 20
	mostLineBytes        = 32 << 10
)

var table = crc64.MakeTable(crc64.ECMA)

// Stream takes one output of one run, in bounded memory.
type Stream struct {
	head, tail [][]byte
	headBytes  int
	lines      int
	// inOrder is a checksum of all. anyOrder is the sum of those of its lines, and so ignores their order.
	inOrder, anyOrder uint64
	// dropped is a checksum of the lines between head and tail.
	dropped uint64

	line    []byte // the start of the line that has not ended
	lineSum uint64
}

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		s.lineSum = crc64.Update(s.lineSum, table, part)
		s.line = append(s.line, part[:min(len(part), mostLineBytes-len(s.line))]...)
		if part[len(part)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *Stream) endLine() {
	// A CRC is linear, so a plain sum of them would miss many changes.
	const odd = 0x9e3779b97f4a7c15
	mixed := (s.lineSum ^ s.lineSum>>32) * odd
	s.inOrder, s.anyOrder = s.inOrder*odd+mixed, s.anyOrder+(mixed^mixed>>29)
	var spare []byte
	switch {
	case s.lines < headLines && s.headBytes < mostHeadBytes:
		s.head, s.headBytes = append(s.head, s.line), s.headBytes+len(s.line)
	case len(s.tail) < tailLines:
		s.tail = append(s.tail, s.line)
	default:
		oldest := (s.lines - len(s.head)) % tailLines
		s.dropped = crc64.Update(s.dropped, table, s.tail[oldest])
		spare, s.tail[oldest] = s.tail[oldest][:0], s.line
	}
	s.lines++
	s.line, s.lineSum = spare, 0
}

// kept ends the stream, and returns the lines that were kept, in order.
func (s *Stream) kept() (lines []string) {
	if len(s.line) > 0 {
		s.endLine()
	}
	for _, line := range s.head {
		lines = append(lines, string(line))
	}
	for i := range s.tail {
		lines = append(lines, string(s.tail[(s.lines-len(s.head)+i)%len(s.tail)]))
	}
	return lines
}

// whole reports whether no line was dropped.
func (s *Stream) whole() bool { return s.lines == len(s.head)+len(s.tail) }
