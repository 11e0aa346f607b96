// Timesheets shows staff the hours that they have booked.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type identity struct {
	client *http.Client
	url    string
}

// subject returns the owner of a token, or "" if it has none.
func (id *identity) subject(ctx context.Context, token string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id.url+"/introspect", nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := id.client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		if *fixed {
			io.Copy(io.Discard, resp.Body)
		}
		return "", nil
	}
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return "", err
	}
	var info struct{ Sub string }
	err = json.Unmarshal(body, &info)
	return info.Sub, err
}

func (id *identity) require(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		sub, err := id.subject(c.Request().Context(), c.QueryParam("token"))
		if err != nil {
			return err
		}
		if sub == "" {
			return echo.ErrUnauthorized
		}
		c.Set("subject", sub)
		return next(c)
	}
}

func hours(c echo.Context) error {
	week := make([]float64, 5)
	for i := range week {
		week[i] = 6 + float64(rand.N(6))/2
	}
	return c.JSON(http.StatusOK, echo.Map{"subject": c.Get("subject"), "week": week})
}

func holidays(c echo.Context) error {
	return c.JSON(http.StatusOK, []string{"01-01", "05-01", "12-25"})
}

// identityStandIn plays the identity provider and the network in front of it,
// which would be outside this process.
func identityStandIn() *httptest.Server {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Millisecond)
		sub, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer live-")
		if !ok {
			http.Error(w, `{"error":"token has expired"}`, http.StatusUnauthorized)
			return
		}
		json.NewEncoder(w).Encode(map[string]string{"sub": sub})
	}))
	s.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		time.Sleep(35 * time.Millisecond)
		return nil, nil
	}}
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	return s
}

func main() {
	flag.Parse()
	provider := identityStandIn()
	roots := x509.NewCertPool()
	roots.AddCert(provider.Certificate())
	id := &identity{url: provider.URL, client: &http.Client{Transport: &http.Transport{
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		MaxIdleConnsPerHost: 64,
	}}}
	var ready sync.WaitGroup
	for range 8 {
		ready.Go(func() {
			_, err := id.subject(context.Background(), "live-selftest")
			load.Must(err)
		})
	}
	ready.Wait()

	stats := load.NewStats("hours", "holidays")
	e := echo.New()
	e.Use(timing(stats))
	e.GET("/me/hours", hours, id.require)
	e.GET("/holidays", holidays)
	base, user := load.Serve(e), load.Client()
	load.Run(
		load.Stream{Rate: 220, Do: func(i int) error {
			state := "live"
			if i%50 >= 36 {
				state = "old"
			}
			return load.Send(user, "GET", fmt.Sprintf("%s/me/hours?token=%s-%d", base, state, i))
		}},
		load.Stream{Rate: 100, Do: func(int) error { return load.Send(user, "GET", base+"/holidays") }},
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
