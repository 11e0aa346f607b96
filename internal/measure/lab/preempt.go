package lab

import (
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

var preemptExperiment = &experiment{
	name:     "preempt",
	question: "How long does a woken goroutine wait for a core (P) that CPU-bound goroutines share?",
	claim: claim{
		text: "Preemption bounds the wait at about one time slice: " +
			"a goroutine woken by the network waits %s as long behind 64 as behind 1.",
		of: cell{row: "network, behind 64"}, over: cell{row: "network, behind 1"}, atMost: 3,
	},
	advice: "Keep CPU-bound goroutines fewer than GOMAXPROCS in a process that must also answer quickly.",
	variants: func(setup) (variants []variant) {
		add := func(source string, run func(spinners int) (reading, error)) {
			for _, spinners := range []int{1, 8, 64} {
				variants = append(variants, variant{
					name: fmt.Sprintf("%s, behind %d", source, spinners), measure: seconds("wait to run"), procs: 1,
					run: func() (reading, error) { return run(spinners) },
				})
			}
		}
		add("timer", wakeByTimer)
		add("network", wakeByNetwork)
		return variants
	},
}

// startSpinners starts goroutines that compute until stop is called. The first to run calls first.
func startSpinners(count int, first func()) (stop func()) {
	var stopped atomic.Bool
	var once sync.Once
	var spinners sync.WaitGroup
	for range count {
		spinners.Go(func() {
			once.Do(first)
			for !stopped.Load() {
				keep(compute(1000))
			}
		})
	}
	return func() {
		stopped.Store(true)
		spinners.Wait()
	}
}

func wakeByTimer(spinners int) (reading, error) {
	const nap = time.Millisecond
	defer startSpinners(spinners, func() {})()
	started := time.Now()
	time.Sleep(nap)
	return reading{Value: (time.Since(started) - nap).Seconds()}, nil
}

// wakeByNetwork lets a spinner do the waking, since a spinner runs only once the reader has blocked.
func wakeByNetwork(spinners int) (reading, error) {
	listener, err := listenOnLoopback()
	if err != nil {
		return reading{}, err
	}
	sender, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return reading{}, err
	}
	receiver, err := listener.Accept()
	if err != nil {
		return reading{}, err
	}
	sent := make(chan time.Time, 1)
	defer startSpinners(spinners, func() {
		sent <- time.Now()
		_ = sender.Close() // the end of the stream wakes a reader as data does
	})()
	_, _ = receiver.Read(make([]byte, 1))
	return reading{Value: time.Since(<-sent).Seconds()}, nil
}

func listenOnLoopback() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil && skipReason(err) == "" {
		return nil, skip(fmt.Sprintf("It needs a port on the loopback interface (%v).", err))
	}
	return listener, err
}
