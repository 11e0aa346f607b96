// pulserecorder stores triggered detector pulses, one file for each channel.
package main

import (
	"bufio"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

const pulsesPerChannel = 640_000

type pulse struct {
	frame   int64
	stamp   int64
	samples [16]byte
}

type recordWriter struct {
	out   io.Writer
	flush func() error
}

func newRecordWriter(f *os.File) *recordWriter {
	if *fixed {
		bw := bufio.NewWriterSize(f, 64<<10)
		return &recordWriter{out: bw, flush: bw.Flush}
	}
	return &recordWriter{out: f, flush: func() error { return nil }}
}

func (w *recordWriter) write(p *pulse) error {
	if err := binary.Write(w.out, binary.LittleEndian, p.frame); err != nil {
		return err
	}
	if err := binary.Write(w.out, binary.LittleEndian, p.stamp); err != nil {
		return err
	}
	_, err := w.out.Write(p.samples[:])
	return err
}

func record(dir string, channel int) error {
	f, err := os.Create(filepath.Join(dir, fmt.Sprintf("chan%d.rec", channel)))
	if err != nil {
		return err
	}
	defer f.Close()
	w := newRecordWriter(f)
	var p pulse
	for n := range pulsesPerChannel {
		p.frame, p.stamp = int64(n), int64(n)*640
		for i := range p.samples {
			p.samples[i] = byte((200 + n%50 + channel) >> (i / 3))
		}
		if err := w.write(&p); err != nil {
			return err
		}
	}
	return w.flush()
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "pulses")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	start := time.Now()
	var g errgroup.Group
	for ch := range 2 {
		g.Go(func() error { return record(dir, ch) })
	}
	err = g.Wait()
	fmt.Printf("pulses=%d err=%v elapsed=%v\n", 2*pulsesPerChannel, err, time.Since(start).Round(time.Millisecond))
}
