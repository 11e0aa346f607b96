// Command serial-stage imports user accounts through a pipeline: parse the
// records, hash their passwords, store the results.
//
// Fault: the cheap parsing stage is parallel, but one goroutine does all the
// hashing. The parsers queue behind it while the other Ps idle.
//
// Repair (-fixed): run one hasher per P.
package main

import (
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"runtime"
	"strings"
	"sync"
	"time"
)

const files, recordsPerFile, rounds = 8, 40, 4800

type account struct{ name, password string }

func parse(file int, out chan<- account) {
	for line := range recordsPerFile {
		record := fmt.Sprintf("user%d.%d,secret%d", file, line, file*line)
		name, password, _ := strings.Cut(record, ",")
		out <- account{name, password}
	}
}

func hash(in <-chan account, out chan<- []byte) {
	for a := range in {
		key, err := pbkdf2.Key(sha512.New, a.password, []byte(a.name), rounds, 32)
		if err != nil {
			log.Fatal(err)
		}
		out <- key
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "hash on every P")
	flag.Parse()

	hashers := 1
	if *fixed {
		hashers = runtime.GOMAXPROCS(0)
	}

	start := time.Now()
	accounts, keys := make(chan account, 16), make(chan []byte, 16)
	var parsing, hashing sync.WaitGroup
	for file := range files {
		parsing.Go(func() { parse(file, accounts) })
	}
	for range hashers {
		hashing.Go(func() { hash(accounts, keys) })
	}
	go func() {
		parsing.Wait()
		close(accounts)
		hashing.Wait()
		close(keys)
	}()

	var checksum uint64
	for key := range keys {
		checksum += binary.BigEndian.Uint64(key)
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
