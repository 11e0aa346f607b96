// Receiptsigner signs receipts and keeps an audit log.
package main

import (
	"crypto/ed25519"
	"crypto/sha512"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/sourcegraph/conc"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

type ledger struct {
	mu     sync.Mutex
	totals map[int]int
}

func (l *ledger) record(merchant, cents int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totals[merchant] += cents
}

type signer struct {
	key    ed25519.PrivateKey
	ledger *ledger
	log    *zap.Logger
}

func (s *signer) handle(id int, scan []byte) {
	scan[0], scan[1] = byte(id), byte(id>>8)
	digest := sha512.Sum512(scan)
	sig := ed25519.Sign(s.key, digest[:])
	if !ed25519.Verify(s.key.Public().(ed25519.PublicKey), digest[:], sig) {
		s.log.Error("bad signature", zap.Int("receipt", id))
		return
	}
	s.ledger.record(id%5, int(sig[0]))
	s.log.Info("signed", zap.Int("receipt", id), zap.Binary("sig", sig[:8]))
}

func main() {
	sink := &zapcore.BufferedWriteSyncer{WS: zapcore.AddSync(io.Discard)}
	defer sink.Stop()
	enc := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	s := &signer{
		key:    ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
		ledger: &ledger{totals: map[int]int{}},
		log:    zap.New(zapcore.NewCore(enc, sink, zap.InfoLevel)),
	}

	workers := runtime.GOMAXPROCS(0)
	var wg conc.WaitGroup
	for w := range workers {
		wg.Go(func() {
			scan := make([]byte, 64<<10)
			for id := w; id < 16_000; id += workers {
				s.handle(id, scan)
			}
		})
	}
	wg.Wait()
	fmt.Println(s.ledger.totals)
}
