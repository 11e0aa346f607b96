// meterexport writes each region's meter readings as compressed CSV.
package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"iter"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const rowsPerRegion = 1_000_000

type reading struct {
	meter, slot int64
	kwh         float64
}

func readings(seed uint64) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		rng := rand.New(rand.NewPCG(seed, 5))
		for n := range int64(rowsPerRegion) {
			if !yield(reading{n / 96, n % 96, rng.Float64() * 4}) {
				return
			}
		}
	}
}

func export(name string, rows iter.Seq[reading]) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	disk := bufio.NewWriterSize(f, 256<<10)
	zw := gzip.NewWriter(disk)
	var line []byte
	for r := range rows {
		line = append(strconv.AppendInt(line[:0], r.meter, 10), ',')
		line = append(strconv.AppendInt(line, r.slot, 10), ',')
		line = append(strconv.AppendFloat(line, r.kwh, 'f', 3, 64), '\n')
		if _, err = zw.Write(line); err != nil {
			break
		}
	}
	return errors.Join(err, zw.Close(), disk.Flush(), f.Close())
}

func main() {
	dir, err := os.MkdirTemp("", "meters")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	regions := []string{"north", "south"}
	start := time.Now()
	var g errgroup.Group
	for i, region := range regions {
		g.Go(func() error { return export(filepath.Join(dir, region+".csv.gz"), readings(uint64(i))) })
	}
	err = g.Wait()
	fmt.Printf("rows=%d err=%v elapsed=%v\n", len(regions)*rowsPerRegion, err, time.Since(start).Round(time.Millisecond))
}
