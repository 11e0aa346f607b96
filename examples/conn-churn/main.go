// Command conn-churn hashes documents, and looks up each digest in a store that it reaches over TLS.
//
// Fault: every look-up dials, so it pays for a connection and a TLS handshake.
//
// Repair (-fixed): dial once, and send every look-up over that connection.
package main

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"log"
	"net"
	"time"
)

const documents, documentSize, host = 1000, 128 << 10, "store.example"

type store struct {
	address string
	config  *tls.Config
}

func (s store) dial() net.Conn {
	return must(tls.Dial("tcp", s.address, s.config))
}

func lookUp(conn net.Conn, key []byte) byte {
	must(fmt.Fprintf(conn, "%x\n", key))
	var answer [1]byte
	must(conn.Read(answer[:]))
	return answer[0]
}

func (s store) dialAndLookUp(key []byte) byte {
	conn := s.dial()
	defer conn.Close()
	return lookUp(conn, key)
}

func main() {
	fixed := flag.Bool("fixed", false, "use one connection")
	flag.Parse()

	s := startStore()
	get := s.dialAndLookUp
	if *fixed {
		conn := s.dial()
		defer conn.Close()
		get = func(key []byte) byte { return lookUp(conn, key) }
	}

	start := time.Now()
	checksum := 0
	document := make([]byte, documentSize)
	for range documents {
		digest := sha512.Sum512(document)
		checksum += int(get(digest[:]))
		copy(document, digest[:]) // stands in for reading the next
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}

// startStore stands in for another service.
func startStore() store {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		log.Fatal(err)
	}
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	certificate := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}}))
	go func() {
		for {
			go serve(must(listener.Accept()))
		}
	}()
	roots := x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))
	return store{listener.Addr().String(), &tls.Config{RootCAs: roots, ServerName: host}}
}

func serve(conn net.Conn) {
	defer conn.Close()
	for requests := bufio.NewScanner(conn); requests.Scan(); {
		must(conn.Write(requests.Bytes()[:1]))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
