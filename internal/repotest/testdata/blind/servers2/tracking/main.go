// Tracking tells customers where their parcels are, by asking the carrier.
package main

import (
	"crypto/tls"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

type scan struct {
	Place string `json:"place"`
	State string `json:"state"`
}

type tracker struct {
	client  *http.Client
	carrier string
}

func (t *tracker) lastScan(id string) (scan, error) {
	resp, err := t.client.Get(t.carrier + "/scans/" + id)
	if err != nil {
		return scan{}, err
	}
	defer resp.Body.Close()
	if *fixed {
		defer io.Copy(io.Discard, resp.Body)
	}
	if resp.StatusCode == http.StatusNotFound {
		return scan{State: "awaiting collection"}, nil
	}
	if resp.StatusCode != http.StatusOK {
		return scan{}, fmt.Errorf("carrier: %s", resp.Status)
	}
	var s scan
	err = json.NewDecoder(resp.Body).Decode(&s)
	return s, err
}

func (t *tracker) parcel(w http.ResponseWriter, r *http.Request) {
	s, err := t.lastScan(chi.URLParam(r, "id"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	json.NewEncoder(w).Encode(s)
}

func depots(w http.ResponseWriter, _ *http.Request) {
	json.NewEncoder(w).Encode([]string{"Leeds", "Bristol", "Glasgow"})
}

// startCarrier stands in for the carrier's remote API.
func startCarrier() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /scans/{id}", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Millisecond)
		if strings.HasSuffix(r.PathValue("id"), "7") {
			http.Error(w, "no scans for this parcel yet", http.StatusNotFound)
			return
		}
		json.NewEncoder(w).Encode(scan{Place: "Leeds", State: "in transit"})
	})
	srv := httptest.NewUnstartedServer(mux)
	srv.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		time.Sleep(25 * time.Millisecond)
		return nil, nil
	}}
	srv.StartTLS()
	return srv
}

func main() {
	flag.Parse()
	carrier := startCarrier()
	t := &tracker{client: carrier.Client(), carrier: carrier.URL}
	t.client.Transport.(*http.Transport).MaxIdleConnsPerHost = 32

	// Check the carrier before taking traffic.
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if _, err := t.lastScan("0"); err != nil {
				log.Fatal(err)
			}
		})
	}
	wg.Wait()

	var rec load.Recorder
	r := chi.NewRouter()
	r.Use(rec.Middleware)
	r.Get("/parcel/{id}", t.parcel)
	r.Get("/depots", depots)

	base := load.Serve(r)
	load.Run(
		load.Stream{Every: 6 * time.Millisecond, Call: load.Request("GET", base+"/parcel/{n}")},
		load.Stream{Every: 20 * time.Millisecond, Call: load.Request("GET", base+"/depots")},
	)
	rec.Print()
}
