package proc

import (
	"testing"
	"time"
)

// pager takes nothing until it is opened.
type pager struct {
	open  chan struct{}
	shown []byte
}

func (p *pager) Write(text []byte) (int, error) {
	<-p.open
	p.shown = append(p.shown, text...)
	return len(text), nil
}

func TestASlowReaderGetsTheLastWords(t *testing.T) {
	reader := &pager{open: make(chan struct{})}
	command := playing("stammer")
	command.Stdout, command.Stderr = reader, reader
	child, err := Start(command)
	if err != nil {
		t.Fatal(err)
	}
	<-child.Done()
	time.AfterFunc(cleanupTime+lingerTime, func() { close(reader.open) })
	child.Stop()
	if string(reader.shown) != "first last" {
		t.Errorf("the reader got %q", reader.shown)
	}
}
