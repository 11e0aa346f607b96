// Shipmentrates prices a day's shipments.
package main

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type Shipment struct {
	Postcode           string
	Grams, Zone, Cents int
}

func read(n int) <-chan string {
	out := make(chan string, 16)
	go func() {
		defer close(out)
		for i := range n {
			out <- fmt.Sprintf("%05d;%d", i*379%99999, 200+i*53%4000)
		}
	}()
	return out
}

func parse(lines <-chan string) <-chan Shipment {
	out := make(chan Shipment, 16)
	go func() {
		defer close(out)
		for line := range lines {
			code, weight, _ := strings.Cut(line, ";")
			if grams, err := strconv.Atoi(weight); err == nil {
				out <- Shipment{Postcode: code, Grams: grams}
			}
		}
	}()
	return out
}

func locate(in <-chan Shipment) <-chan Shipment {
	out := make(chan Shipment, 16)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for s := range in {
				s.Zone = geocode(s.Postcode)
				out <- s
			}
		})
	}
	go func() {
		wg.Wait()
		close(out)
	}()
	return out
}

// geocode stands in for the address service.
func geocode(postcode string) int {
	time.Sleep(3 * time.Millisecond)
	return 1 + int(crc32.ChecksumIEEE([]byte(postcode))%8)
}

func main() {
	located := locate(parse(read(450)))
	var total atomic.Int64
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for s := range located {
				s.Cents = 350 + s.Zone*s.Grams/40
				total.Add(int64(s.Cents))
			}
		})
	}
	wg.Wait()
	fmt.Println("cents:", total.Load())
}
