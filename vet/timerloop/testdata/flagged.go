package a

import "time"

// None of these has a safe fix.

func stoppedEachPass(events chan int) {
	for {
		t := time.NewTimer(time.Second) // want "time.NewTimer makes"
		select {
		case e, ok := <-events:
			if !ok {
				return
			}
			handle(e)
		case <-t.C:
		}
		t.Stop()
	}
}

func ticksInTheSelect(events chan int, flush <-chan time.Time) {
	for {
		select {
		case e := <-events:
			handle(e)
		case <-flush:
		case <-time.Tick(time.Second): // want "new ticker"
		}
	}
}

func debounces(events chan int) {
	var quiet <-chan time.Time
	for {
		select {
		case <-events:
			quiet = time.After(time.Second) // want "new timer"
		case <-quiet:
			handle(0)
		}
	}
}

func otherOperandTakesTime(in, out chan int, slow func(int) int) {
	for {
		item := <-in
		select {
		case out <- slow(item):
		case <-time.After(time.Second): // want "new timer"
		}
	}
}

func jumps(events chan int) {
	if events == nil {
		goto end
	}
	for {
		select {
		case <-events:
		case <-time.After(time.Second): // want "new timer"
		}
	}
end:
}
