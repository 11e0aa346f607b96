package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type meter struct {
	rate int
	stop chan struct{}
}

func newMeter() *meter {
	m := &meter{stop: make(chan struct{})}
	go m.decay() // root
	return m
}

func (m *meter) decay() {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select { // root
		case <-ticker.C:
			m.rate /= 2
		case <-m.stop:
			return
		}
	}
}

func (m *meter) Close() { close(m.stop) }

func main() {
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		newMeter().rate++ // root
	}), "/")
}
