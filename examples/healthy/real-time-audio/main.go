// Command real-time-audio synthesises a tone, and sends a frame of it every 20 ms.
//
// It looks like timer-wait: nearly all of the run is spent waiting for a
// ticker. But sound is played in real time, so the pace is the point.
package main

import (
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math"
	"time"
)

const frames, frameTime, sampleRate = 40, 20 * time.Millisecond, 48_000

func play(out io.Writer) error {
	frame := make([]byte, sampleRate*frameTime/time.Second)
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for n := range frames {
		for i := range frame {
			seconds := float64(n*len(frame)+i) / sampleRate
			frame[i] = byte(128 + 100*math.Sin(2*math.Pi*440*seconds))
		}
		<-ticker.C
		if _, err := out.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	speaker := crc32.NewIEEE() // stands in for the device
	if err := play(speaker); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("checksum=%x\n", speaker.Sum32())
}
