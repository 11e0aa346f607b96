// Command short-lived-images renders preview images and keeps the latest few.
//
// It looks like gc-pressure: it allocates a new image on every pass and the
// collector runs many times. But the heap is small and the pixels hold no
// pointers, so collection is a sliver of the run. There is nothing to repair.
package main

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const previewsPerWorker, side, kept = 400, 128, 16

func preview(id int) *image.RGBA64 {
	img := image.NewRGBA64(image.Rect(0, 0, side, side))
	for i := range side * side {
		x, y := float64(i%side), float64(i/side)
		var shade float64
		for octave := 1.0; octave <= 8; octave *= 2 {
			shade += math.Sin((x+float64(id))*octave/40) * math.Cos(y*octave/30) / octave
		}
		level := uint16(32768 + 16000*shade)
		img.SetRGBA64(i%side, i/side, color.RGBA64{R: level, G: level / 2, B: ^level, A: 0xffff})
	}
	return img
}

func main() {
	start := time.Now()
	var checksum atomic.Uint32
	var wg sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			var recent [kept]*image.RGBA64
			for i := range previewsPerWorker {
				recent[i%kept] = preview(worker*previewsPerWorker + i)
				checksum.Add(crc32.ChecksumIEEE(recent[i%kept].Pix))
			}
		})
	}
	wg.Wait()

	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Printf("checksum=%x wall=%dms collections=%d\n", checksum.Load(), time.Since(start).Milliseconds(), stats.NumGC)
}
