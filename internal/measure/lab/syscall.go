package lab

import (
	"cmp"
	"os"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
)

const blockers = 1000

var syscallExperiment = &experiment{
	name:     "syscall",
	question: "What does a system call cost when it returns at once, and when it blocks and must give up its P?",
	claim: claim{
		text: "Handing over a P is cheap: a system call that blocks costs %s as much as a quick one.",
		of:   cell{row: "blocking syscall"}, over: cell{row: "quick syscall"}, atMost: 5,
	},
	advice: "Bound the goroutines that are in blocking calls at once, such as file reads and cgo, " +
		"because each holds a thread.",
	variants: func(s setup) []variant {
		each := seconds("one operation")
		blocked := variant{
			name: "1,000 blocked in read(2)", measure: report.Quantity{Name: "threads", Unit: "threads"}, run: countThreads,
		}
		// Trying would use up the limit, and make the user's other programs fail meanwhile.
		if host.ThreadLimit() < 2*blockers {
			blocked.skip = string(fewThreads)
		}
		return []variant{
			{name: "computation", measure: each, procs: 1, run: s.timed(func(n int) { keep(compute(n)) })},
			{name: "non-blocking receive", measure: each, procs: 1, run: s.timed(tryReceiveLoop)},
			{name: "quick syscall", measure: each, procs: 1, run: s.quickSyscall},
			{name: "blocking syscall", measure: each, procs: 1, run: s.handOff},
			blocked,
		}
	},
}

func tryReceiveLoop(n int) {
	empty, missed := make(chan int, 1), uint64(0)
	for range n {
		select {
		case <-empty:
		default:
			missed++
		}
	}
	keep(missed)
}

func (s setup) quickSyscall() (reading, error) {
	null, failure := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if failure != nil {
		return reading{}, failure
	}
	one := []byte{0}
	got, err := s.timeEach(func(n int) {
		for range n {
			if _, err := null.Write(one); err != nil {
				failure = err
			}
		}
	})
	return got, cmp.Or(failure, err)
}

// handOff blocks in a read that only another goroutine can end.
// That one needs the only P, so the runtime must take it back.
func (s setup) handOff() (reading, error) {
	pipe, err := host.NewPipe()
	if err != nil {
		return reading{}, err
	}
	asked := make(chan struct{}, 1)
	go func() {
		for range asked {
			pipe.Send()
		}
	}()
	var times sample
	s.repeat(func() {
		started := time.Now()
		asked <- struct{}{}
		pipe.Receive()
		times.add(time.Since(started).Seconds())
	})
	return reading{Value: times.median()}.with(seconds("slowest"), times.quantile(1)), nil
}

func countThreads() (reading, error) {
	pipe, err := host.NewPipe()
	if err != nil {
		return reading{}, err
	}
	var reached sync.WaitGroup
	reached.Add(blockers)
	started := time.Now()
	for range blockers {
		go func() {
			reached.Done()
			pipe.Receive()
		}()
	}
	reached.Wait()
	threads := reading{Value: gauge("/sched/threads/total:threads")}
	return threads.with(seconds("time to block"), time.Since(started).Seconds()), nil
}
