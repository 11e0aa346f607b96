// Draftautosave saves documents shortly after their authors pause.
package main

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type debouncer[T any] struct {
	mu     sync.Mutex
	quiet  time.Duration
	timer  *time.Timer
	latest T
	emit   func(T)
}

func (d *debouncer[T]) offer(v T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = v
	if d.timer == nil {
		d.timer = time.AfterFunc(d.quiet, d.fire)
		return
	}
	d.timer.Reset(d.quiet)
}

func (d *debouncer[T]) fire() {
	d.mu.Lock()
	v := d.latest
	d.mu.Unlock()
	d.emit(v)
}

// store sleeps in place of a write to a remote document service.
func store(text string) int {
	time.Sleep(6 * time.Millisecond)
	return len(text)
}

func main() {
	var saves, size atomic.Int64
	for author := range 6 {
		d := &debouncer[string]{quiet: 70 * time.Millisecond, emit: func(s string) {
			size.Add(int64(store(s)))
			saves.Add(1)
		}}
		go func() {
			text := ""
			for key := author; ; key++ {
				text += "e"
				d.offer(text)
				// The author's typing rhythm.
				gap := 20 * time.Millisecond
				if key%9 == 0 {
					gap = 160 * time.Millisecond
				}
				time.Sleep(gap)
			}
		}()
	}
	time.Sleep(1500 * time.Millisecond)
	fmt.Printf("saves=%d bytes=%d\n", saves.Load(), size.Load())
}
