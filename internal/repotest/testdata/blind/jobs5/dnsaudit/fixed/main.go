// Dnsaudit writes an audit record for each query in a capture.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/rs/zerolog"
)

type Query struct {
	Client  uint32
	Name    string
	Blocked bool
}

var zones = []string{"example.org", "ads.example", "intranet.test", "cdn.example"}

func capture(n int) func(func(Query) bool) {
	return func(yield func(Query) bool) {
		for i := range n {
			name := zones[i*7%len(zones)]
			if !yield(Query{uint32(i % 251), name, strings.HasPrefix(name, "ads.")}) {
				return
			}
		}
	}
}

type Auditor struct {
	out     zerolog.Logger
	blocked int
}

func NewAuditor(w io.Writer) *Auditor {
	return &Auditor{out: zerolog.New(w)}
}

func (a *Auditor) Record(q Query) {
	if q.Blocked {
		a.blocked++
	}
	a.out.Log().Uint32("client", q.Client).Str("name", q.Name).Bool("blocked", q.Blocked).Send()
}

func run() error {
	f, err := os.CreateTemp("", "audit-*.jsonl")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()

	w := bufio.NewWriterSize(f, 64<<10)
	a := NewAuditor(w)
	for q := range capture(1_800_000) {
		a.Record(q)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	fmt.Println("blocked", a.blocked, "bytes", info.Size())
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
