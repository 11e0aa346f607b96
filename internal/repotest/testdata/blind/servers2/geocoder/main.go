// Geocoder finds addresses through a map provider and measures between cities.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"blind/servers2/load"
)

const earthRadiusKM = 6371

type point struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
}

var cities = map[string]point{
	"london": {51.507, -0.128},
	"paris":  {48.857, 2.352},
	"madrid": {40.417, -3.704},
}

type geocoder struct {
	client   *http.Client
	provider string
}

func (g *geocoder) search(ctx context.Context, address string) (point, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, g.provider+"/places?q="+url.QueryEscape(address), nil)
	if err != nil {
		return point{}, err
	}
	resp, err := g.client.Do(req)
	if err != nil {
		return point{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return point{}, fmt.Errorf("provider: %s", resp.Status)
	}
	var p point
	err = json.NewDecoder(resp.Body).Decode(&p)
	return p, err
}

func (g *geocoder) locate(w http.ResponseWriter, r *http.Request) {
	p, err := g.search(r.Context(), r.FormValue("address"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	json.NewEncoder(w).Encode(p)
}

func distance(w http.ResponseWriter, r *http.Request) {
	from, okFrom := cities[r.PathValue("from")]
	to, okTo := cities[r.PathValue("to")]
	if !okFrom || !okTo {
		http.NotFound(w, r)
		return
	}
	json.NewEncoder(w).Encode(map[string]float64{"km": greatCircle(from, to)})
}

func greatCircle(a, b point) float64 {
	const rad = math.Pi / 180
	lat, lon := math.Sin((b.Lat-a.Lat)*rad/2), math.Sin((b.Lon-a.Lon)*rad/2)
	h := lat*lat + math.Cos(a.Lat*rad)*math.Cos(b.Lat*rad)*lon*lon
	return 2 * earthRadiusKM * math.Asin(math.Sqrt(h))
}

func main() {
	g := &geocoder{client: load.NewClient()}
	g.provider = load.Backend("GET /places", 40*time.Millisecond, `{"lat":53.8,"lon":-1.55}`)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /locate", g.locate)
	mux.HandleFunc("GET /distance/{from}/{to}", distance)

	var rec load.Recorder
	base := load.Serve(rec.Middleware(mux))
	load.Run(
		load.Stream{Every: 7 * time.Millisecond, Call: load.Request("GET", base+"/locate?address={n}+High+Street")},
		load.Stream{Every: 5 * time.Millisecond, Call: load.Request("GET", base+"/distance/london/paris")},
	)
	rec.Print()
}
