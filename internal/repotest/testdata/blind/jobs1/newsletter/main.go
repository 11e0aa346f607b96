// newsletter sends an issue to its readers at the rate the mail provider allows.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"text/template"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

const contractPerSecond = 100

var letter = template.Must(template.New("").Parse("Dear reader {{.}},\n\nThe spring seed list is out.\n"))

type mailer struct {
	endpoint string
	client   *http.Client
	quota    *rate.Limiter
}

func (m *mailer) send(ctx context.Context, reader int) error {
	var body bytes.Buffer
	if err := letter.Execute(&body, reader); err != nil {
		return err
	}
	if err := m.quota.Wait(ctx); err != nil {
		return err
	}
	resp, err := m.client.Post(m.endpoint, "text/plain", &body)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func main() {
	// An in-process stand-in for the mail provider, on 127.0.0.1.
	var accepted atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.Copy(io.Discard, r.Body)
		time.Sleep(2 * time.Millisecond)
		accepted.Add(1)
		w.WriteHeader(http.StatusAccepted)
	}))
	defer provider.Close()

	m := &mailer{provider.URL, provider.Client(), rate.NewLimiter(contractPerSecond, 1)}
	const senders, readers = 2, 150
	start := time.Now()
	g, ctx := errgroup.WithContext(context.Background())
	for s := range senders {
		g.Go(func() error {
			for r := s; r < readers; r += senders {
				if err := m.send(ctx, r); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sent=%d elapsed=%v\n", accepted.Load(), time.Since(start).Round(time.Millisecond))
}
