// Workspaces is the backend of a hosted notebook dashboard.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

// features knows which optional APIs the cluster offers.
type features struct {
	client  *http.Client
	cluster string

	mu      sync.Mutex
	groups  []string
	checked time.Time
}

const featuresTTL = 400 * time.Millisecond

func (f *features) discover() ([]string, error) {
	var groups []string
	err := getJSON(context.Background(), f.client, f.cluster+"/apis", &groups)
	return groups, err
}

func (f *features) has(group string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) > featuresTTL {
		if *fixed {
			go f.update()
		} else if groups, err := f.discover(); err == nil {
			f.groups = groups
		}
		f.checked = time.Now()
	}
	return slices.Contains(f.groups, group)
}

func (f *features) update() {
	groups, err := f.discover()
	if err != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.groups, f.checked = groups, time.Now()
}

type backend struct {
	client   *http.Client
	cluster  string
	features *features
}

func (b *backend) usage(c echo.Context) error {
	if !b.features.has("metrics") {
		return c.NoContent(http.StatusNotImplemented)
	}
	var sample map[string]int
	if err := getJSON(c.Request().Context(), b.client, b.cluster+"/pods/"+c.Param("name"), &sample); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, sample)
}

func (b *backend) details(c echo.Context) error {
	var pod map[string]int
	if err := getJSON(c.Request().Context(), b.client, b.cluster+"/pods/"+c.Param("name"), &pod); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, echo.Map{"name": c.Param("name"), "restarts": pod["restarts"]})
}

// clusterStandIn plays the cluster's API server, which would be another process.
func clusterStandIn() string {
	mux := http.NewServeMux()
	mux.HandleFunc("/apis", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(70 * time.Millisecond)
		json.NewEncoder(w).Encode([]string{"apps", "batch", "metrics"})
	})
	mux.HandleFunc("/pods/{name}", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Millisecond)
		json.NewEncoder(w).Encode(map[string]int{"millicores": rand.N(2000), "restarts": rand.N(3)})
	})
	return load.Serve(mux)
}

func main() {
	flag.Parse()
	client, cluster := load.Client(), clusterStandIn()
	b := &backend{client, cluster, &features{client: client, cluster: cluster}}
	b.features.update()
	stats := load.NewStats("usage", "details")
	e := echo.New()
	e.Use(timing(stats))
	e.GET("/notebooks/:name/usage", b.usage)
	e.GET("/notebooks/:name/details", b.details)
	base, user := load.Serve(e), load.Client()
	load.Run(
		load.Stream{Rate: 300, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/notebooks/n%d/usage", base, i%50))
		}},
		load.Stream{Rate: 150, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/notebooks/n%d/details", base, i%50))
		}},
	)
	stats.Print()
}

func timing(stats *load.Stats) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			defer stats.Since(c.Path(), time.Now())
			return next(c)
		}
	}
}

func getJSON(ctx context.Context, c *http.Client, url string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return json.Unmarshal(body, out)
}
