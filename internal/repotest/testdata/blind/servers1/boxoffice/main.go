// Boxoffice sells seats for shows.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type office struct {
	client *http.Client
	kv, db string
}

// claim takes the lease on a show, which all replicas of the service respect.
func (o *office) claim(ctx context.Context, show string) error {
	delay := 120 * time.Millisecond
	if *fixed {
		delay = 2 * time.Millisecond
	}
	for range 500 {
		var won bool
		if err := getJSON(ctx, o.client, o.kv+"/setnx?key="+show, &won); err != nil {
			return err
		}
		if won {
			return nil
		}
		select {
		case <-time.After(delay + rand.N(delay/4)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errors.New("show is busy")
}

func (o *office) release(show string) {
	var ok bool
	if err := getJSON(context.Background(), o.client, o.kv+"/del?key="+show, &ok); err != nil {
		log.Print(err)
	}
}

func (o *office) reserve(c *gin.Context) {
	ctx, show := c.Request.Context(), c.Param("show")
	if err := o.claim(ctx, show); err != nil {
		c.AbortWithError(http.StatusConflict, err)
		return
	}
	defer o.release(show)
	var seat int
	if err := getJSON(ctx, o.client, o.db+"/exec?key="+show, &seat); err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	c.JSON(http.StatusCreated, gin.H{"show": show, "seat": seat})
}

func (o *office) seatmap(c *gin.Context) {
	var free int
	if err := getJSON(c.Request.Context(), o.client, o.db+"/query?key="+c.Param("show"), &free); err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	c.JSON(http.StatusOK, gin.H{"free": free})
}

// keyValueStandIn plays the key-value store, which would be another process.
func keyValueStandIn() string {
	var keys sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("/setnx", func(w http.ResponseWriter, r *http.Request) {
		_, had := keys.LoadOrStore(r.FormValue("key"), true)
		fmt.Fprint(w, !had)
	})
	mux.HandleFunc("/del", func(w http.ResponseWriter, r *http.Request) {
		keys.Delete(r.FormValue("key"))
		fmt.Fprint(w, true)
	})
	return load.Serve(mux)
}

// databaseStandIn plays the database, which would be another process.
func databaseStandIn() string {
	return load.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(3 * time.Millisecond)
		fmt.Fprint(w, rand.N(400))
	}))
}

func main() {
	flag.Parse()
	o := &office{client: load.Client(), kv: keyValueStandIn(), db: databaseStandIn()}
	stats := load.NewStats("reserve", "seatmap")
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(gin.Recovery(), timing(stats))
	r.POST("/shows/:show/reserve", o.reserve)
	r.GET("/shows/:show/seatmap", o.seatmap)
	base, user := load.Serve(r), load.Client()
	load.Run(
		load.Stream{Rate: 220, Do: func(int) error {
			return load.Send(user, "POST", fmt.Sprintf("%s/shows/%d/reserve", base, rand.N(14)))
		}},
		load.Stream{Rate: 200, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/shows/%d/seatmap", base, i%14))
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
