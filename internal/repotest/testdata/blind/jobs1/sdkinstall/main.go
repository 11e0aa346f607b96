// sdkinstall verifies a toolchain bundle against each of its install targets.
package main

import (
	"archive/tar"
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ulikunitz/xz"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// sampleBundle writes a small tar.xz and returns its name.
func sampleBundle() string {
	var buf bytes.Buffer
	xw := must(xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&buf))
	tw := tar.NewWriter(xw)
	rng := rand.New(rand.NewPCG(1, 2))
	body := make([]byte, 16<<10)
	for i := range 12 {
		for j := range body {
			body[j] = byte(32 + rng.IntN(90))
		}
		tw.WriteHeader(&tar.Header{Name: fmt.Sprintf("sdk/lib/part%d.a", i), Mode: 0o644, Size: int64(len(body))})
		must(tw.Write(body))
	}
	tw.Close()
	xw.Close()
	f := must(os.CreateTemp("", "sdk-*.tar.xz"))
	defer f.Close()
	must(f.Write(buf.Bytes()))
	return f.Name()
}

func manifest(name string) (map[string]uint32, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var src io.Reader = f
	if *fixed {
		src = bufio.NewReader(f)
	}
	xr, err := xz.NewReader(src)
	if err != nil {
		return nil, err
	}
	sums := map[string]uint32{}
	tr := tar.NewReader(xr)
	for {
		hdr, err := tr.Next()
		if err == io.EOF {
			return sums, nil
		} else if err != nil {
			return nil, err
		}
		h := crc32.NewIEEE()
		if _, err := io.Copy(h, tr); err != nil {
			return nil, err
		}
		sums[hdr.Name] = h.Sum32()
	}
}

func main() {
	flag.Parse()
	name := sampleBundle()
	defer os.Remove(name)
	start := time.Now()
	files := 0
	const targets = 18
	for range targets {
		files += len(must(manifest(name)))
	}
	fmt.Printf("files=%d elapsed=%v\n", files, time.Since(start).Round(time.Millisecond))
}
