package proc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
)

const (
	// keptAtEachEnd bounds the memory that a talkative child costs us.
	keptAtEachEnd = 8 << 20
	// These are enough for a panic's message and its first frames.
	lastLines = 20
	lastBytes = 4000
)

// ends keeps the start and the end of what is written to it.
type ends struct {
	mutex      sync.Mutex
	head, tail []byte
}

func (e *ends) Write(p []byte) (int, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	room := min(keptAtEachEnd-len(e.head), len(p))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if len(e.tail) > 2*keptAtEachEnd {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-keptAtEachEnd:])]
		// Whole lines only on either side of the gap, or two halves could read as a number.
		e.tail[0] = '\n'
		if cut := bytes.IndexByte(e.tail[1:], '\n'); cut >= 0 {
			e.tail = slices.Delete(e.tail, 0, cut+1)
		}
		for i := bytes.LastIndexByte(e.head, '\n') + 1; i < len(e.head); i++ {
			e.head[i] = '\n'
		}
	}
	return len(p), nil
}

// Output is what a child wrote to standard output and error. Past 16 MB the middle may be missing.
type Output []byte

// Failure is an error that shows the end of a child's output.
type Failure struct {
	Reason string
	Output Output
}

func (f *Failure) Error() string { return f.Reason + ". " + f.Output.last() }

// Failure says what went wrong with the child that wrote o.
func (o Output) Failure(format string, args ...any) error {
	return &Failure{Reason: fmt.Sprintf(format, args...), Output: o}
}

func (o Output) last() string {
	text := bytes.TrimSpace(o)
	if len(text) == 0 {
		return "It printed nothing."
	}
	lines := strings.Split(strings.ToValidUTF8(string(text[max(len(text)-lastBytes, 0):]), "?"), "\n")
	return "Its last output:\n  " + strings.Join(lines[max(len(lines)-lastLines, 0):], "\n  ")
}
