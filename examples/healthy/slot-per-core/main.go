// Command slot-per-core derives keys, with a semaphore that admits one caller for each P.
//
// It looks like pool-limit: dozens of callers queue for a few slots. But those
// who hold a slot fill every core, so a larger pool would finish no sooner.
package main

import (
	"crypto/pbkdf2"
	"crypto/sha512"
	"fmt"
	"log"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const callersPerProc, keysPerCaller, rounds = 20, 4, 8000

func derive(slots chan struct{}, password string) byte {
	slots <- struct{}{}
	defer func() { <-slots }()
	key, err := pbkdf2.Key(sha512.New, password, []byte("example"), rounds, 32)
	if err != nil {
		log.Fatal(err)
	}
	return key[0]
}

func main() {
	procs := runtime.GOMAXPROCS(0)
	slots := make(chan struct{}, procs)

	start := time.Now()
	var checksum atomic.Int64
	var wg sync.WaitGroup
	for caller := range callersPerProc * procs {
		wg.Go(func() {
			for key := range keysPerCaller {
				checksum.Add(int64(derive(slots, strconv.Itoa(caller*keysPerCaller+key))))
			}
		})
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
