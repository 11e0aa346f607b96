// Command checkpoint-lines searches for long Collatz sequences, and notes each finished range in a file.
//
// It looks like tiny-syscalls: every note is a write of a few bytes, with no
// buffer. But a range takes far longer than its write, so a buffer would save nothing.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"
)

const ranges, rangeSize = 1500, 2000

func longestSequence(first uint64) (longest int) {
	for start := first; start < first+rangeSize; start++ {
		length := 0
		for n := start; n > 1; length++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		longest = max(longest, length)
	}
	return longest
}

func search(checkpoints io.Writer) (longest int, err error) {
	for i := range uint64(ranges) {
		longest = max(longest, longestSequence(i*rangeSize))
		if _, err := fmt.Fprintln(checkpoints, i, longest); err != nil {
			return 0, err
		}
	}
	return longest, nil
}

func main() {
	file, err := os.CreateTemp("", "checkpoints")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	defer file.Close()

	start := time.Now()
	longest, err := search(file)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("longest=%d wall=%dms\n", longest, time.Since(start).Milliseconds())
}
