// Shipping prices parcels and follows them.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"blind/servers1/load"
)

type service struct {
	client  *http.Client
	carrier string
	calls   chan struct{}

	mu     sync.RWMutex
	offers map[string]int
}

func (s *service) ask(ctx context.Context, path string) (int, error) {
	select {
	case s.calls <- struct{}{}:
		defer func() { <-s.calls }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	var n int
	err := getJSON(ctx, s.client, s.carrier+path, &n)
	return n, err
}

func (s *service) rates(c *gin.Context) {
	ctx, parcel := c.Request.Context(), c.Param("parcel")
	modes := []string{"road", "air"}
	cents, errs := make([]int, len(modes)), make([]error, len(modes))
	var wg sync.WaitGroup
	for i, mode := range modes {
		wg.Go(func() { cents[i], errs[i] = s.ask(ctx, "/tariff?mode="+mode) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	best := slices.Min(cents)
	s.mu.Lock()
	s.offers[parcel] = best
	s.mu.Unlock()
	c.JSON(http.StatusOK, gin.H{"cents": best})
}

func (s *service) tracking(c *gin.Context) {
	parcel := c.Param("parcel")
	depot, err := s.ask(c.Request.Context(), "/scan?id="+parcel)
	if err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	s.mu.RLock()
	cents := s.offers[parcel]
	s.mu.RUnlock()
	c.JSON(http.StatusOK, gin.H{"depot": depot, "cents": cents})
}

// carrierStandIn plays the carrier's API, which would be another process.
func carrierStandIn() string {
	return load.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(18*time.Millisecond + rand.N(2*time.Millisecond))
		fmt.Fprint(w, 400+rand.N(900))
	}))
}

func main() {
	s := &service{client: load.Client(), carrier: carrierStandIn(), calls: make(chan struct{}, 96), offers: map[string]int{}}
	stats := load.NewStats("rates", "tracking")
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(gin.Recovery(), timing(stats))
	r.GET("/parcels/:parcel/rates", s.rates)
	r.GET("/parcels/:parcel/tracking", s.tracking)
	base, user := load.Serve(r), load.Client()
	load.Run(
		load.Stream{Rate: 170, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/parcels/%d/rates", base, i))
		}},
		load.Stream{Rate: 170, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/parcels/%d/tracking", base, i))
		}},
	)
	stats.Print()
}

func timing(stats *load.Stats) gin.HandlerFunc {
	return func(c *gin.Context) {
		defer stats.Since(c.FullPath(), time.Now())
		c.Next()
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
