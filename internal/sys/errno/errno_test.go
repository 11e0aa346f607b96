package errno

import (
	"errors"
	"net"
	"os"
	"testing"
)

func TestRealFailures(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	reader, writer, err := os.Pipe()
	if err := errors.Join(err, listener.Close(), reader.Close()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	if _, err := net.Dial("tcp", listener.Addr().String()); !IsRefused(err) || IsReset(err) {
		t.Errorf("a closed port gave %v", err)
	}
	if _, err := writer.WriteString("x"); !IsBrokenPipe(err) || IsRefused(err) {
		t.Errorf("a closed pipe gave %v", err)
	}
}
