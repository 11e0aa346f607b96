// Command thundering-herd has many players take turns in a fixed order to add a move to a game's log.
//
// Fault: all players wait on one sync.Cond, and each move broadcasts to it.
// Every player wakes, and all but one go straight back to waiting.
//
// Repair (-fixed): give each player a Cond of its own, and signal only the next.
package main

import (
	"crypto/sha512"
	"flag"
	"fmt"
	"sync"
	"time"
)

const players, rounds, logSize = 200, 16, 32 << 10

// stride is the distance between one player and the next. It shares no factor with players.
const stride = 73

type game struct {
	mu      sync.Mutex
	turn    int
	changed [players]*sync.Cond // what each player waits on
	log     [logSize]byte
}

func (g *game) move(player int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.turn != player {
		g.changed[player].Wait()
	}
	digest := sha512.Sum512(g.log[:]) // stands in for choosing a move
	copy(g.log[player:], digest[:])
	g.turn = (player + stride) % players
	g.changed[g.turn].Broadcast()
}

func main() {
	fixed := flag.Bool("fixed", false, "wake only the next player")
	flag.Parse()

	g := new(game)
	shared := sync.NewCond(&g.mu)
	for player := range players {
		g.changed[player] = shared
		if *fixed {
			g.changed[player] = sync.NewCond(&g.mu)
		}
	}

	start := time.Now()
	var wg sync.WaitGroup
	for player := range players {
		wg.Go(func() {
			for range rounds {
				g.move(player)
			}
		})
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", g.log[:4], time.Since(start).Milliseconds())
}
