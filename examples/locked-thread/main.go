// Command locked-thread draws sprites on a canvas that, as in most windowing
// libraries, only the main thread may touch.
//
// Fault: the scene sends each sprite to the main thread and waits for it. That
// goroutine is locked to its thread, so every call switches OS threads twice.
//
// Repair (-fixed): keep the lock, and send a whole frame in one call.
package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"runtime"
	"time"
)

const frames, sprites, canvasSize, spriteSize = 36, 1000, 512, 144

// Locking in init is what keeps main on the process's first thread.
func init() { runtime.LockOSThread() }

type window struct {
	pixels [canvasSize * canvasSize]byte
	calls  chan func()
	done   chan struct{}
}

func (w *window) loop() {
	for call := range w.calls {
		call()
		w.done <- struct{}{}
	}
}

func (w *window) onMainThread(call func()) {
	w.calls <- call
	<-w.done
}

func (w *window) blend(frame, sprite int) {
	const span = canvasSize - spriteSize
	left, top := (sprite*37+frame)%span, (sprite*91+frame*2)%span
	for y := top; y < top+spriteSize; y++ {
		row := w.pixels[y*canvasSize+left:][:spriteSize]
		for x := range row {
			row[x] = row[x]/2 + byte(sprite+x)/2
		}
	}
}

func (w *window) drawBySprite(frame int) {
	for sprite := range sprites {
		w.onMainThread(func() { w.blend(frame, sprite) })
	}
}

func (w *window) drawByFrame(frame int) {
	w.onMainThread(func() {
		for sprite := range sprites {
			w.blend(frame, sprite)
		}
	})
}

func main() {
	fixed := flag.Bool("fixed", false, "call the main thread once per frame")
	flag.Parse()

	w := &window{calls: make(chan func()), done: make(chan struct{})}
	draw := w.drawBySprite
	if *fixed {
		draw = w.drawByFrame
	}

	start := time.Now()
	go func() {
		defer close(w.calls)
		for frame := range frames {
			draw(frame)
		}
	}()
	w.loop()
	fmt.Printf("checksum=%x wall=%dms\n", crc32.ChecksumIEEE(w.pixels[:]), time.Since(start).Milliseconds())
}
