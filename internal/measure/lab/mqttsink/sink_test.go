package mqttsink

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

type client struct {
	io.Reader
	io.Writer
}

func TestAnswers(t *testing.T) {
	asked := []byte{0x10, 0, 0x82, 6, 0, 7, 0, 1, '#', 0, 0xc0, 0, 0xe0, 0, 0xc0, 0}
	var got bytes.Buffer
	s := &sink{subscribers: map[io.Writer]bool{}}
	s.serve(client{bytes.NewReader(asked), &got})
	if want := []byte{0x20, 2, 0, 0, 0x90, 3, 0, 7, 0, 0xd0, 0}; !bytes.Equal(got.Bytes(), want) || len(s.subscribers) > 0 {
		t.Errorf("answered %x and kept %d subscribers; want %x and none", got.Bytes(), len(s.subscribers), want)
	}
}

func TestWholeMessagesAreForwarded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent []byte
		ends := []int{0}
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 20_000), 0, 5).Draw(t, "sizes") {
			sent = append(binary.AppendUvarint(append(sent, 0x30), uint64(size)), bytes.Repeat([]byte{byte(size)}, size)...)
			ends = append(ends, len(sent))
		}
		cut := rapid.IntRange(0, len(sent)).Draw(t, "cut")
		whole, _ := slices.BinarySearch(ends, cut+1)
		var got bytes.Buffer
		s := &sink{subscribers: map[io.Writer]bool{&got: true}}
		s.serve(client{bytes.NewReader(sent[:cut]), io.Discard})
		if !bytes.Equal(got.Bytes(), sent[:ends[whole-1]]) {
			t.Errorf("forwarded %d bytes, want %d", got.Len(), ends[whole-1])
		}
	})
}
