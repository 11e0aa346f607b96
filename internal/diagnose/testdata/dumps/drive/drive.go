// Package drive puts a sample program under load on the loopback interface, and saves its dumps.
package drive

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/pprof"
	"strings"
	"syscall"
	"time"
)

func init() {
	log.SetOutput(io.Discard)
	go func() {
		time.Sleep(1500 * time.Millisecond)
		save("full.txt", 2)
		time.Sleep(700 * time.Millisecond)
		save("later.txt", 2)
		save("grouped.txt", 1)
		syscall.Kill(os.Getpid(), syscall.SIGQUIT)
	}()
}

func save(name string, debug int) {
	var text strings.Builder
	pprof.Lookup("goroutine").WriteTo(&text, debug)
	os.WriteFile(name, []byte(text.String()), 0o644)
}

// Serve requests the paths in turn, for good.
func Serve(handler http.Handler, paths ...string) {
	server := httptest.NewServer(handler)
	for i := 0; ; i++ {
		time.Sleep(30 * time.Millisecond)
		go get(server.URL + paths[i%len(paths)])
	}
}

func get(address string) {
	if response, err := http.Get(address); err == nil {
		io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}
