// Tollaudit rates road crossings and keeps an audit trail.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

func trail(f *os.File) (*zap.Logger, func() error) {
	sink, done := zapcore.AddSync(f), f.Close
	if *fixed {
		b := &zapcore.BufferedWriteSyncer{WS: sink}
		sink, done = b, b.Stop
	}
	enc := zapcore.NewJSONEncoder(zapcore.EncoderConfig{MessageKey: "m"})
	return zap.New(zapcore.NewCore(enc, sink, zap.InfoLevel)), done
}

func fare(axles, minute int) int {
	cents := 120 * axles
	if h := minute / 60 % 24; h >= 7 && h < 10 {
		cents += cents / 2
	}
	return cents
}

func plaza(id int) int {
	f, err := os.CreateTemp("", "toll")
	must(err)
	defer os.Remove(f.Name())
	audit, done := trail(f)
	takings := 0
	for i := range 900_000 {
		c := fare(2+(i+id)%4, i)
		audit.Info("pass", zap.Int("c", c))
		takings += c
	}
	must(done())
	return takings
}

func main() {
	flag.Parse()
	results := make(chan int)
	for id := range 2 {
		go func() { results <- plaza(id) }()
	}
	fmt.Printf("takings=%d\n", <-results+<-results)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
