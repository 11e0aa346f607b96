// Auditexport writes signed audit records to one file for each region.
package main

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
)

const perRegion = 700000

var actions = []string{"login", "read", "write", "grant", "revoke"}

func exportRegion(dir, region string) (int64, error) {
	f, err := os.Create(filepath.Join(dir, region+".jsonl"))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	w := bufio.NewWriterSize(f, 256<<10)
	out := zerolog.New(w)

	mac := hmac.New(sha256.New, []byte("sample-"+region))
	chain := make([]byte, sha256.Size)
	var line []byte
	document := make([]byte, 2048)
	for seq := range perRegion {
		action := actions[seq*7%len(actions)]
		line = strconv.AppendInt(append(line[:0], action...), int64(seq), 10)
		mac.Reset()
		mac.Write(chain)
		mac.Write(line)
		copy(document[seq%2000:], line)
		mac.Write(document)
		chain = mac.Sum(chain[:0])
		out.Log().Int("seq", seq).Str("op", action).Hex("mac", chain[:4]).Send()
	}
	if err := w.Flush(); err != nil {
		return 0, err
	}
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func main() {
	dir, err := os.MkdirTemp("", "audit")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	regions := []string{"emea", "apac"}
	sizes := make([]int64, len(regions))
	start := time.Now()
	var g errgroup.Group
	for i, region := range regions {
		g.Go(func() (err error) {
			sizes[i], err = exportRegion(dir, region)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("records=%d bytes=%d elapsed=%v\n", perRegion*len(regions), sizes[0]+sizes[1], time.Since(start))
}
