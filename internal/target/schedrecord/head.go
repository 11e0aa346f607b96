package schedrecord

import (
	"bytes"
	"time"
)

// Unknown stands for a value that was trimmed from a record, or torn.
const Unknown = -1

const (
	maxTimeDigits  = 12
	maxValueDigits = 9
	maxQueueDigits = 4 // a P's queue holds 256
)

// Start is where a record may begin in a line.
type Start struct {
	From, To int
	At       time.Duration // or Unknown
	// AtField is set if it is the first field and not "SCHED". That begins a record only if none is waiting for it.
	AtField bool
}

// NextStart returns the first start in line at or after from.
func NextStart(line []byte, from int) (Start, bool) {
	for at := from; at < len(line); at++ {
		switch rest := line[at:]; {
		case rest[0] == firstField[0] && hasPrefix(rest, firstField):
			return Start{From: at, To: at + len(firstField), At: Unknown, AtField: true}, true
		case rest[0] != startWord[0] || !hasPrefix(rest, startWord):
		case string(rest) == startWord+" ": // torn before its time
			return Start{From: at, To: len(line), At: Unknown}, true
		case len(rest) > len(startWord) && isSpace(rest[len(startWord)]):
			ms, after, ok := cutNumber(skip(rest[len(startWord):], isSpace), maxTimeDigits)
			if after, isTime := bytes.CutPrefix(skip(after, isSpace), []byte("ms:")); ok && isTime {
				return Start{From: at, To: len(line) - len(after), At: time.Duration(ms) * time.Millisecond}, true
			}
		}
	}
	return Start{}, false
}

// Head is the values on a record's first line. Any may be Unknown.
type Head struct {
	Procs, IdleProcs     int
	Threads, IdleThreads int
	Global, Local        int // runnable goroutines in the global queue, and in all of the Ps' own
	// Fields counts those that were read.
	Fields int
}

// HeadIsComplete reports whether text reaches the last value of a head.
func HeadIsComplete(text []byte) bool {
	for rest, found := text, true; found; {
		_, rest, found = bytes.Cut(rest, []byte("runqueue="))
		if list := skip(rest, isDigit); len(list) < len(rest) {
			if _, ok := cutList(list); ok {
				return true
			}
		}
	}
	return bytes.Contains(text, []byte("gcwaiting="))
}

// fieldNames are in the runtime's order.
var fieldNames = [...]string{"gomaxprocs", "idleprocs", "threads", "idlethreads", "runqueue"}

// fieldEnding returns the index of the field whose name ends text, or -1.
func fieldEnding(text []byte) int {
	for i := len(fieldNames) - 1; i >= 0; i-- {
		if hasSuffix(text, fieldNames[i]) && !hasSuffix(text, "spinningthreads") {
			return i
		}
	}
	return -1
}

// ParseHead reads a record's first line, along with whatever tore it.
// Fields count only in order, so that a word of the program's own can't pass for one that has gone by.
func ParseHead(text []byte) Head {
	values := [len(fieldNames)]int{Unknown, Unknown, Unknown, Unknown, Unknown}
	var queues []byte
	fields := 0
	for next := 0; next < len(fieldNames); {
		before, after, found := bytes.Cut(text, []byte("="))
		if !found {
			break
		}
		text = after
		field := fieldEnding(before)
		value, rest, ok := cutNumber(after, maxValueDigits)
		if field < next || !ok || !endsValue(rest) {
			continue
		}
		values[field] = int(value)
		fields++
		next = field + 1
		if list, ok := cutList(rest); ok && next == len(fieldNames) {
			queues = list
		}
	}
	head := Head{
		Procs: values[0], IdleProcs: values[1], Threads: values[2], IdleThreads: values[3], Global: values[4], Fields: fields,
	}
	if head.Procs == 0 {
		head.Procs = Unknown
	}
	if head.Procs != Unknown && head.IdleProcs > head.Procs {
		head.IdleProcs = Unknown
	}
	head.Local = sumQueues(queues, head.Procs)
	return head
}

var (
	laterFields = []string{
		"idleprocs=", "threads=", "spinningthreads=", "needspinning=", "idlethreads=", "runqueue=", "gcwaiting=", "[",
	}
	// lineEnds include those inside a JSON string, and the marks of a line that was trimmed.
	lineEnds = []string{"\n", `\r`, `\n`, `"`, "...", "…"}
)

// endsValue reports whether rest starts with the next field or the end of a line. After anything else,
// the program's own digits may have run into the value.
func endsValue(rest []byte) bool {
	if next := skip(rest, isSpace); len(next) < len(rest) && hasAnyPrefix(next, laterFields) {
		return true
	}
	rest = bytes.TrimLeft(rest, " \t")
	return len(rest) == 0 || hasAnyPrefix(rest, lineEnds)
}

// sumQueues adds up a list of numbers, if it has one for each P.
func sumQueues(list []byte, procs int) int {
	total, count := 0, 0
	for list = skip(list, isSpace); len(list) > 0; list = skip(list, isSpace) {
		queued, rest, ok := cutNumber(list, maxQueueDigits)
		if !ok {
			return Unknown
		}
		total += int(queued)
		count++
		list = rest
	}
	if count == 0 || procs != Unknown && count != procs {
		return Unknown
	}
	return total
}
