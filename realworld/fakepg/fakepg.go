// Package fakepg speaks just enough of PostgreSQL's protocol to accept COPY FROM STDIN and drop the data.
package fakepg

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
)

// Each reply is one or two messages: a type, a length that counts itself, and a body.
const (
	ready         = "Z\x00\x00\x00\x05I"
	authenticated = "R\x00\x00\x00\x08\x00\x00\x00\x00" + ready
	copyIn        = "G\x00\x00\x00\x07\x00\x00\x00"
	copyComplete  = "C\x00\x00\x00\x0bCOPY 0\x00" + ready
)

// replies is keyed by the type of the client's message: a query, or the end of the data.
var replies = map[byte]string{'Q': copyIn, 'c': copyComplete}

// Start serves on a loopback port until the program ends, and returns the URL to connect to.
func Start() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				_ = serve(conn) // the client sees the connection close, and reports that
				_ = conn.Close()
			}()
		}
	}()
	return "postgres://driver@" + listener.Addr().String() + "/db?sslmode=disable", nil
}

func serve(conn net.Conn) error {
	r := bufio.NewReaderSize(conn, 128<<10)
	reply := authenticated // the first message has no type
	for {
		var length int32
		if err := binary.Read(r, binary.BigEndian, &length); err != nil {
			return err
		}
		if _, err := r.Discard(int(length) - 4); err != nil {
			return err
		}
		if reply != "" {
			if _, err := io.WriteString(conn, reply); err != nil {
				return err
			}
		}
		kind, err := r.ReadByte()
		if err != nil {
			return err
		}
		reply = replies[kind]
	}
}
