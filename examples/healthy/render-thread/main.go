// Command render-thread draws 60 frames a second on a goroutine that is locked
// to its OS thread, as a graphics context requires.
//
// It looks like locked-thread: every frame is handed to the locked goroutine.
// But there is one hand-off per frame, and drawing it takes far longer than
// the thread switch. There is nothing to repair.
package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"runtime"
	"time"
)

const frames, width, height = 80, 480, 360

type scene struct{ x, y, phase float64 }

func drawRipples(pixels []byte, s scene) {
	for i := range pixels {
		distance := math.Hypot(float64(i%width)-s.x, float64(i/width)-s.y)
		pixels[i] = byte(128 + 127*math.Sin(distance/8-s.phase))
	}
}

func render(scenes <-chan scene) (checksum uint32) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	pixels := make([]byte, width*height)
	for s := range scenes {
		drawRipples(pixels, s)
		checksum = crc32.Update(checksum, crc32.IEEETable, pixels)
	}
	return checksum
}

func main() {
	start := time.Now()
	scenes, result := make(chan scene, 1), make(chan uint32)
	go func() { result <- render(scenes) }()

	vsync := time.NewTicker(time.Second / 60)
	defer vsync.Stop()
	for frame := range frames {
		<-vsync.C
		t := float64(frame)
		scenes <- scene{x: 4 * t, y: 3 * t, phase: t / 5}
	}
	close(scenes)
	checksum := <-result
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
