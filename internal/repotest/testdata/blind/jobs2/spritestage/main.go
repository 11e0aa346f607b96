// Spritestage draws a scene of sprites through a small graphics device.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

// The device belongs to the thread that created it.
func init() { runtime.LockOSThread() }

const width, height = 320, 200

type device struct {
	pixels [width * height]uint8
	colour uint8
	draws  int
}

func (d *device) quad(x, y int) {
	for row := y; row < y+4; row++ {
		for col := x; col < x+4; col++ {
			d.pixels[row*width+col] = d.colour
		}
	}
	d.draws++
}

type uiThread struct {
	funcs chan func()
	done  chan struct{}
}

func (t *uiThread) loop() {
	for f := range t.funcs {
		f()
		t.done <- struct{}{}
	}
}

func (t *uiThread) call(f func()) {
	t.funcs <- f
	<-t.done
}

type sprite struct {
	x, y   int
	colour uint8
}

func drawFrame(t *uiThread, d *device, sprites []sprite) {
	if *fixed {
		t.call(func() {
			for _, s := range sprites {
				d.colour = s.colour
				d.quad(s.x, s.y)
			}
		})
		return
	}
	for _, s := range sprites {
		t.call(func() { d.colour = s.colour })
		t.call(func() { d.quad(s.x, s.y) })
	}
}

func main() {
	flag.Parse()
	dev := &device{}
	ui := &uiThread{funcs: make(chan func()), done: make(chan struct{})}
	sprites := make([]sprite, 400)
	for i := range sprites {
		sprites[i] = sprite{i * 13 % (width - 4), i * 29 % (height - 4), uint8(i)}
	}
	const frames = 95
	start := time.Now()
	go func() {
		defer close(ui.funcs)
		for range frames {
			for i := range sprites {
				sprites[i].x = (sprites[i].x + 1 + i%3) % (width - 4)
			}
			drawFrame(ui, dev, sprites)
		}
	}()
	ui.loop()
	fmt.Printf("frames=%d draws=%d elapsed=%v\n", frames, dev.draws, time.Since(start))
}
