// Package mqttsink is the least of an MQTT 3.1.1 broker that a QoS 0 publisher
// can be timed against. Every subscriber gets every message, whatever its filter.
package mqttsink

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
)

// Packet types, from the high half of a packet's first byte.
const (
	connect    = 1
	connack    = 2
	publish    = 3
	subscribe  = 8
	suback     = 9
	pingreq    = 12
	pingresp   = 13
	disconnect = 14
)

const (
	maxPacketSize = 1 << 16
	// A publisher's messages are held until it leaves, or has sent this much, so
	// that a subscriber takes no CPU while the publisher is being timed.
	maxBuffered = 8 << 20
)

// Run listens on a free loopback port, writes its address as a line, and serves until its input ends.
func Run(input io.Reader, announce io.Writer) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintln(announce, listener.Addr())
	go func() {
		_, _ = io.Copy(io.Discard, input)
		_ = listener.Close()
	}()
	s := &sink{subscribers: map[io.Writer]bool{}}
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			s.serve(conn)
			_ = conn.Close()
		}()
	}
}

type sink struct {
	mu          sync.Mutex // also keeps two writes to one client apart
	subscribers map[io.Writer]bool
}

// serve ends at the first packet that it can't read. It ignores failed writes, since the next read fails too.
func (s *sink) serve(client io.ReadWriter) {
	var held []byte
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subscribers, client)
		s.forward(held)
	}()
	reader := bufio.NewReaderSize(client, maxPacketSize)
	buffer := make([]byte, maxPacketSize)
	for {
		first, body, err := readPacket(reader, buffer)
		if err != nil || first>>4 == disconnect {
			return
		}
		if first>>4 == publish {
			held = binary.AppendUvarint(append(held, first), uint64(len(body)))
			held = append(held, body...)
			if len(held) < maxBuffered {
				continue
			}
		}
		s.mu.Lock()
		switch kind := first >> 4; {
		case kind == publish:
			s.forward(held)
			held = held[:0]
		case kind == connect:
			_, _ = client.Write([]byte{connack << 4, 2, 0, 0})
		case kind == subscribe && len(body) >= 2:
			s.subscribers[client] = true
			_, _ = client.Write([]byte{suback << 4, 3, body[0], body[1], 0})
		case kind == pingreq:
			_, _ = client.Write([]byte{pingresp << 4, 0})
		}
		s.mu.Unlock()
	}
}

func (s *sink) forward(packets []byte) {
	for subscriber := range s.subscribers {
		_, _ = subscriber.Write(packets)
	}
}

// readPacket relies on MQTT's length being encoded as Go's varints are.
func readPacket(reader *bufio.Reader, buffer []byte) (first byte, body []byte, err error) {
	if first, err = reader.ReadByte(); err != nil {
		return 0, nil, err
	}
	length, err := binary.ReadUvarint(reader)
	if err != nil {
		return 0, nil, err
	}
	if length > uint64(len(buffer)) {
		return 0, nil, fmt.Errorf("a packet of %d bytes is too large", length)
	}
	_, err = io.ReadFull(reader, buffer[:length])
	return first, buffer[:length], err
}
