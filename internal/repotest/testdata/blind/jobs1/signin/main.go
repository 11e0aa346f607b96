// signin verifies a burst of log-ins while it keeps open sessions alive.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
)

type authenticator struct {
	hash  []byte
	admit chan struct{}
}

func (a *authenticator) verify(password []byte) bool {
	if a.admit != nil {
		a.admit <- struct{}{}
		defer func() { <-a.admit }()
	}
	return bcrypt.CompareHashAndPassword(a.hash, password) == nil
}

// keepAlive renews the sessions on a schedule and returns how late each renewal was.
func keepAlive(stop <-chan struct{}) (late []time.Duration) {
	const period = 5 * time.Millisecond
	expiry := make([]time.Time, 64)
	for {
		due := time.Now().Add(period)
		select {
		case <-stop:
			return late
		case <-time.After(period):
		}
		for i := range expiry {
			expiry[i] = due.Add(time.Minute)
		}
		late = append(late, time.Since(due))
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "use the revised code")
	flag.Parse()
	password := []byte("sample phrase")
	hash, err := bcrypt.GenerateFromPassword(password, 9)
	if err != nil {
		log.Fatal(err)
	}
	auth := &authenticator{hash: hash}
	if *fixed {
		auth.admit = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/8))
	}

	stop := make(chan struct{})
	report := make(chan []time.Duration)
	go func() { report <- keepAlive(stop) }()

	const clients, attempts = 24, 3
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for range attempts {
				if !auth.verify(password) {
					log.Fatal("rejected")
				}
			}
		})
	}
	wg.Wait()
	close(stop)
	late := <-report
	slices.Sort(late)
	fmt.Printf("logins=%d renewals=%d p99=%v\n", clients*attempts, len(late), late[len(late)*99/100].Round(10*time.Microsecond))
}
