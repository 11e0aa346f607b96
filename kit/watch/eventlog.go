package watch

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
)

const (
	backlog    = 256
	keptEvents = 32
)

// An eventLog counts events, keeps the latest, and hands them on without ever waiting.
// The log and the callback have a queue each, so that neither holds the other up.
type eventLog struct {
	mu       sync.Mutex
	queues   []chan *Event
	finished bool
	recent   []Event
	counts   map[Kind]int64
	dropped  int64
}

func newEventLog(logger *slog.Logger, callback func(Event), userCode *timedGroup) *eventLog {
	j := &eventLog{recent: []Event{}, counts: map[Kind]int64{}}
	for kind := range levels {
		j.counts[kind] = 0
	}
	deliver := func(to func(Event)) {
		queue := make(chan *Event, backlog)
		j.queues = append(j.queues, queue)
		userCode.start(func() {
			for e := range queue {
				// What panics here is the log, so there is nowhere to report it.
				guard(func() { to(*e) })
			}
		})
	}
	deliver(func(e Event) { e.log(logger) })
	if callback != nil {
		deliver(func(e Event) {
			if panicked := guard(func() { callback(e) }); panicked != nil {
				problem(fmt.Errorf("OnEvent panicked on a %s event: %v", e.Kind, panicked)).log(logger)
			}
		})
	}
	return j
}

func (j *eventLog) add(e Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.finished {
		return
	}
	j.counts[e.Kind]++
	j.recent = append(j.recent[max(len(j.recent)+1-keptEvents, 0):], e)
	for _, queue := range j.queues {
		select {
		case queue <- &e:
		default:
			j.dropped++
		}
	}
}

// finish lets the deliveries end when their queues are empty.
func (j *eventLog) finish() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.finished = true
	for _, queue := range j.queues {
		close(queue)
	}
}

// abandon drops what is still queued after finish.
func (j *eventLog) abandon() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, queue := range j.queues {
		for range queue {
			j.dropped++
		}
	}
}

func (j *eventLog) describe(s *State) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s.Events, s.EventCounts, s.EventsDropped = slices.Clone(j.recent), maps.Clone(j.counts), j.dropped
}
