// Command syscall-threads runs a suite of health checks, each in a child process
// (a copy of this program), and gathers their exit codes.
//
// Fault: every child gets a goroutine that calls Cmd.Wait. That is a blocking
// system call, so each waiting goroutine holds an OS thread.
//
// Repair (-fixed): the report needs every result anyway, so par.For waits
// for two children at a time. They all still run at the same time.
package main

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

// The suite grows with the machine: a few threads for each P are no fault.
var checks = max(64, 8*runtime.GOMAXPROCS(0))

func exitCode(cmd *exec.Cmd) byte {
	var exit *exec.ExitError
	if err := cmd.Wait(); err != nil && !errors.As(err, &exit) {
		log.Fatal(err)
	}
	return byte(cmd.ProcessState.ExitCode())
}

func waitAtOnce(children []*exec.Cmd, codes []byte) {
	var wg sync.WaitGroup
	for i, cmd := range children {
		wg.Go(func() { codes[i] = exitCode(cmd) })
	}
	wg.Wait()
}

func waitInPairs(children []*exec.Cmd, codes []byte) {
	par.For(len(children), func(i int) { codes[i] = exitCode(children[i]) }, par.Workers(2))
}

func main() {
	check := flag.Int("check", -1, "run as the child for this check")
	fixed := flag.Bool("fixed", false, "wait for the children from two goroutines")
	flag.Parse()

	if *check >= 0 {
		time.Sleep(1200 * time.Millisecond) // stands in for a slow probe
		os.Exit(*check % 3)
	}

	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	children := make([]*exec.Cmd, checks)
	for i := range children {
		children[i] = exec.Command(self, "-check", strconv.Itoa(i))
		if err := children[i].Start(); err != nil {
			log.Fatal(err)
		}
	}

	codes := make([]byte, checks)
	if *fixed {
		waitInPairs(children, codes)
	} else {
		waitAtOnce(children, codes)
	}
	fmt.Printf("checksum=%x threads=%d\n", crc32.ChecksumIEEE(codes), pprof.Lookup("threadcreate").Count())
}
