// Command tiny-syscalls adds up the distance along a recorded track of positions.
//
// Fault: it reads each 16-byte position straight from the file, so every one costs a system call.
//
// Repair (-fixed): read through a bufio.Reader.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"
)

const positions, positionSize, laps = 50_000, 16, 120

func writeTrack(file *os.File) error {
	var track []byte
	for i := range uint64(positions) {
		track = binary.LittleEndian.AppendUint64(track, i*7%1000)
		track = binary.LittleEndian.AppendUint64(track, i*13%1000)
	}
	_, err := file.Write(track)
	return err
}

func distance(track io.Reader) (float64, error) {
	var total, lastX, lastY float64
	position := make([]byte, positionSize)
	for {
		if _, err := io.ReadFull(track, position); errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return 0, err
		}
		x := float64(binary.LittleEndian.Uint64(position))
		y := float64(binary.LittleEndian.Uint64(position[8:]))
		total += math.Hypot(x-lastX, y-lastY)
		lastX, lastY = x, y
	}
}

func run(buffered bool) (total float64, err error) {
	file, err := os.CreateTemp("", "track")
	if err != nil {
		return 0, err
	}
	_ = os.Remove(file.Name()) // at once where the system allows it, in case the program is killed
	defer os.Remove(file.Name())
	defer file.Close()
	if err := writeTrack(file); err != nil {
		return 0, err
	}
	for range laps {
		var track io.Reader = io.NewSectionReader(file, 0, positions*positionSize)
		if buffered {
			track = bufio.NewReaderSize(track, 256<<10)
		}
		lap, err := distance(track)
		if err != nil {
			return 0, err
		}
		total += lap
	}
	return total, nil
}

func main() {
	fixed := flag.Bool("fixed", false, "read through a buffer")
	flag.Parse()

	start := time.Now()
	total, err := run(*fixed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("distance=%.0f wall=%dms\n", total, time.Since(start).Milliseconds())
}
