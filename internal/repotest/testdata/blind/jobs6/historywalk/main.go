// Historywalk follows a document's revisions back to the first one.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"net"
	"net/rpc"
	"sync/atomic"
	"time"
)

// Revision is one stored version of the document.
type Revision struct {
	Parent string
	Added  int
}

// Archive serves revisions by their content hash.
type Archive struct{ revs map[string]Revision }

// Get reads one revision from cold storage.
func (a *Archive) Get(id string, rev *Revision) error {
	time.Sleep(8 * time.Millisecond)
	r, ok := a.revs[id]
	if !ok {
		return errors.New("unknown revision")
	}
	*rev = r
	return nil
}

func newArchive() (*Archive, string) {
	a, head := &Archive{revs: map[string]Revision{}}, ""
	for i := range 160 {
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(head)))
		a.revs[id] = Revision{head, i % 11}
		head = id
	}
	return a, head
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d revisions read", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	archive, head := newArchive()
	srv := rpc.NewServer()
	if err := srv.Register(archive); err != nil {
		log.Fatal(err)
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go srv.Accept(ln)
	client, err := rpc.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	var walked atomic.Int64
	go reportProgress(ctx, &walked)
	lines := 0
	for id := head; id != "" && ctx.Err() == nil; {
		var rev Revision
		if err := client.Call("Archive.Get", id, &rev); err != nil {
			log.Fatal(err)
		}
		lines += rev.Added
		id = rev.Parent
		walked.Add(1)
	}
	fmt.Println("revisions", walked.Load(), "lines", lines)
}
