package lab

import (
	"runtime"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
)

var busySelectExperiment = &experiment{
	name:     "busy-select",
	question: "What does a loop round select and default cost while it waits, and what does it do to a neighbour?",
	claim: claim{
		text: "An empty default burns a core: waiting for 1,000 messages a second uses %s of one.",
		of:   cell{row: "default"}, unit: report.ShareUnit, atLeast: 0.5,
	},
	advice: "Drop the default and block: Gosched spares the neighbour, but not the CPU.",
	variants: func(s setup) []variant {
		var idle, shared []variant
		add := func(name string, receive func(<-chan struct{})) {
			idle = append(idle, variant{
				name: name, measure: report.Quantity{Name: "use of a core", Unit: report.ShareUnit},
				run: func() (reading, error) { return s.waitingCPU(receive), nil },
			})
			shared = append(shared, variant{
				name: "beside " + name, measure: seconds("50 ms of work on the same P"), procs: 1,
				run: func() (reading, error) { return s.neighbour(receive), nil },
			})
		}
		add("default", func(messages <-chan struct{}) { pollLoop(messages, func() {}) })
		add("default and Gosched", func(messages <-chan struct{}) { pollLoop(messages, runtime.Gosched) })
		add("blocking", func(messages <-chan struct{}) {
			for range messages {
			}
		})
		return slices.Concat(idle, shared)
	},
	remarks: func(r results) []string {
		return r.remark("The neighbour is slowed and not starved: it finished every time, and took %s as long.",
			"beside default", "beside blocking")
	},
}

func pollLoop(messages <-chan struct{}, otherwise func()) {
	for {
		select {
		case _, open := <-messages:
			if !open {
				return
			}
		default:
			otherwise()
		}
	}
}

func (s setup) waitingCPU(receive func(<-chan struct{})) reading {
	messages := make(chan struct{}, 1)
	defer close(messages)
	go receive(messages)
	before, started := host.Usage().CPU, time.Now()
	for time.Since(started) < 2*s.Length {
		time.Sleep(time.Millisecond)
		messages <- struct{}{}
	}
	return reading{Value: (host.Usage().CPU - before).Seconds() / time.Since(started).Seconds()}
}

// neighbour works for several time slices, since within one it would never meet the loop.
func (s setup) neighbour(receive func(<-chan struct{})) reading {
	messages := make(chan struct{})
	defer close(messages)
	go receive(messages)
	started := time.Now()
	keep(compute(s.steps(50 * time.Millisecond)))
	return reading{Value: time.Since(started).Seconds()}
}
