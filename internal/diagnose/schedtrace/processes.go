package schedtrace

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// maxAlive is more processes than a build runs at once, and bounds the search for each record's.
const maxAlive = 64

// process is the records that one clock printed, and where in the log they start and end.
type process struct {
	records     []summary.Record
	first, last int
}

func (p *process) clock() time.Duration { return p.records[len(p.records)-1].At }

// inOrderOfTime reads the records backwards if they are newest first, as log viewers export them.
// Read the wrong way, nearly every record seems to start a process.
func inOrderOfTime(records []summary.Record) summary.Log {
	forward := pickProcess(records)
	if forward.Processes == 1 {
		return forward
	}
	slices.Reverse(records)
	if backward := pickProcess(records); backward.Processes < forward.Processes {
		return backward
	}
	return forward
}

// pickProcess finds the program's own records. Under `go run` and `go test` the go command,
// the compiler and the linker print theirs too, each by its own clock. The program starts last.
func pickProcess(records []summary.Record) summary.Log {
	period := periodOf(records)
	var all, alive []*process
	for i, record := range records {
		owner := continues(alive, record.At, period)
		if record.At == summary.Unknown && len(alive) > 0 {
			owner = alive[len(alive)-1]
			record.At = owner.clock()
		}
		if owner == nil {
			owner = &process{first: i}
			all = append(all, owner)
		}
		owner.records = append(owner.records, record)
		owner.last = i
		alive = append(slices.DeleteFunc(alive, func(p *process) bool { return p == owner }), owner)
		alive = alive[max(len(alive)-maxAlive, 0):]
	}
	// A restart at the very end of a long log is not what the user wants to know about.
	longest := slices.MaxFunc(all, func(a, b *process) int { return cmp.Compare(len(a.records), len(b.records)) })
	chosen := longest
	for _, p := range all {
		if p.first > chosen.first && p.last >= len(records)-2 && (len(p.records) > 2 || longest.last > p.first) {
			chosen = p
		}
	}
	return summary.Log{Records: chosen.records, Read: len(records), Processes: len(all)}
}

// continues returns the process whose next record is due nearest to a time.
// Alive has the one that printed longest ago first, and in a tie it is that one's turn.
func continues(alive []*process, at, period time.Duration) (best *process) {
	periods := func(p *process) time.Duration { return max((at-p.clock()+period/2)/period, 1) }
	for _, p := range alive {
		if at > p.clock() && at-p.clock() >= period/2 && (best == nil || periods(p) < periods(best)) {
			best = p
		}
	}
	return best
}

// periodOf estimates the schedtrace setting. A process prints at zero and then once a period,
// so the least time above zero is it, unless the log starts later; then the usual step is.
func periodOf(records []summary.Record) time.Duration {
	var steps, times []time.Duration
	for i, record := range records {
		if record.At > 0 {
			times = append(times, record.At)
		}
		if i > 0 && records[i-1].At != summary.Unknown && record.At > records[i-1].At {
			steps = append(steps, record.At-records[i-1].At)
		}
	}
	if len(steps) == 0 {
		return time.Millisecond
	}
	slices.Sort(steps)
	starts := 0
	for _, record := range records {
		if record.At == 0 {
			starts++
		}
	}
	if starts > 1 {
		return slices.Min(times)
	}
	return min(steps[len(steps)/4], slices.Min(times))
}
