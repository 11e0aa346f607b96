package old

import "time"

func after(events chan int) {
	for {
		select {
		case <-events:
		case <-time.After(time.Minute): // want "1.26 or older builds this module each stays in memory until it fires"
		}
	}
}

func tick(events chan int) {
	for {
		select {
		case <-events:
		case <-time.Tick(time.Minute): // want "1.26 or older builds this module each one runs for ever"
		}
	}
}

func stopped(events chan int) {
	for {
		t := time.NewTimer(time.Minute) // want "that this loop receives;"
		select {
		case <-events:
		case <-t.C:
		}
		t.Stop()
	}
}
