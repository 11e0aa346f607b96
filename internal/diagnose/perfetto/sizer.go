package perfetto

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

const sizerSteps = 1 << 16

// eventBytes is about what a Writer writes for each kind of event.
var eventBytes = [256]int64{
	exectrace.GoCreate: 355, exectrace.GoUnblock: 260, exectrace.GoStart: 80,
	exectrace.GoBlock: 125, exectrace.GoStop: 130, exectrace.GoSyscallBegin: 125, exectrace.GoSyscallEnd: 80,
	exectrace.AssistBegin: 280, exectrace.RegionBegin: 240, exectrace.TaskBegin: 255,
	exectrace.Log: 140, exectrace.CPUSample: 125, exectrace.StopTheWorldBegin: 140, exectrace.GCBegin: 125,
}

// Sizer is a consumer that estimates the size of each part of a timeline, far faster than it could be written.
type Sizer struct {
	step  time.Duration
	bytes []int64
}

// NewSizer returns a Sizer for a stream of this length.
func NewSizer(length time.Duration) *Sizer {
	step := length/sizerSteps + 1
	return &Sizer{step: step, bytes: make([]int64, length/step+1)}
}

// Consume adds a batch of events.
func (s *Sizer) Consume(b *exectrace.Batch) {
	for i := range b.Events {
		s.bytes[s.stepOf(b.Events[i].Time)] += eventBytes[b.Events[i].Kind]
	}
}

func (s *Sizer) stepOf(at time.Duration) int {
	return int(min(at/s.step, time.Duration(len(s.bytes)-1)))
}

// Around returns the longest stretch about a time that fits in so many bytes. If all fits, that is the zero Window.
func (s *Sizer) Around(middle time.Duration, limit int64) exectrace.Window {
	first := s.stepOf(middle)
	last, size := first, s.bytes[first]
	fits := func(step int) bool { return step >= 0 && step < len(s.bytes) && size+s.bytes[step] <= limit }
	for fits(first-1) || fits(last+1) {
		if fits(first - 1) {
			first--
			size += s.bytes[first]
		}
		if fits(last + 1) {
			last++
			size += s.bytes[last]
		}
	}
	window := exectrace.Window{From: time.Duration(first) * s.step}
	if last < len(s.bytes)-1 {
		window.To = time.Duration(last+1) * s.step
	}
	return window
}
