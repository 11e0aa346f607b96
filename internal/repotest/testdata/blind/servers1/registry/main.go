// Registry is the browsing API of an artifact registry.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

type project struct {
	ID        int `json:"id"`
	Artifacts int `json:"artifacts"`
}

type api struct {
	client *http.Client
	db     string
}

func (a *api) artifactCounts(ctx context.Context, ids ...int) (map[int]int, error) {
	q := url.Values{}
	for _, id := range ids {
		q.Add("id", strconv.Itoa(id))
	}
	var counts map[int]int
	err := getJSON(ctx, a.client, a.db+"/sql/count?"+q.Encode(), &counts)
	return counts, err
}

func (a *api) describe(ctx context.Context, ids []int) ([]project, error) {
	out := make([]project, 0, len(ids))
	if *fixed {
		counts, err := a.artifactCounts(ctx, ids...)
		for _, id := range ids {
			out = append(out, project{id, counts[id]})
		}
		return out, err
	}
	for _, id := range ids {
		counts, err := a.artifactCounts(ctx, id)
		if err != nil {
			return nil, err
		}
		out = append(out, project{id, counts[id]})
	}
	return out, nil
}

func (a *api) listProjects(c *gin.Context) {
	ctx := c.Request.Context()
	var ids []int
	if err := getJSON(ctx, a.client, a.db+"/sql/owned?org="+c.Param("org"), &ids); err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	list, err := a.describe(ctx, ids)
	if err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	c.JSON(http.StatusOK, list)
}

func (a *api) getManifest(c *gin.Context) {
	var row map[string]string
	if err := getJSON(c.Request.Context(), a.client, a.db+"/sql/row?key="+c.Param("ref"), &row); err != nil {
		c.AbortWithError(http.StatusBadGateway, err)
		return
	}
	c.JSON(http.StatusOK, row)
}

func (a *api) getVersion(c *gin.Context) {
	c.JSON(http.StatusOK, gin.H{"version": "2.4.1"})
}

// databaseStandIn plays the database, which would be another process.
func databaseStandIn() string {
	mux := http.NewServeMux()
	mux.HandleFunc("/sql/owned", func(w http.ResponseWriter, r *http.Request) {
		org, _ := strconv.Atoi(r.FormValue("org"))
		n := 1 + org%2
		if org%23 == 5 {
			n = 30 + org%17
		}
		ids := make([]int, n)
		for i := range ids {
			ids[i] = org*100 + i
		}
		json.NewEncoder(w).Encode(ids)
	})
	mux.HandleFunc("/sql/count", func(w http.ResponseWriter, r *http.Request) {
		counts := map[string]int{}
		for _, id := range r.URL.Query()["id"] {
			counts[id] = rand.N(90)
		}
		json.NewEncoder(w).Encode(counts)
	})
	mux.HandleFunc("/sql/row", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(map[string]string{"ref": r.FormValue("key"), "arch": "amd64"})
	})
	return load.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(1500 * time.Microsecond)
		mux.ServeHTTP(w, r)
	}))
}

func main() {
	flag.Parse()
	a := &api{client: load.Client(), db: databaseStandIn()}
	stats := load.NewStats("projects", "manifests", "version")
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(gin.Recovery(), timing(stats))
	v2 := r.Group("/api/v2")
	v2.GET("/orgs/:org/projects", a.listProjects)
	v2.GET("/manifests/:ref", a.getManifest)
	v2.GET("/version", a.getVersion)
	base, user := load.Serve(r)+"/api/v2", load.Client()
	load.Run(
		load.Stream{Rate: 180, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/orgs/%d/projects", base, i))
		}},
		load.Stream{Rate: 250, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/manifests/%d", base, i))
		}},
		load.Stream{Rate: 40, Do: func(int) error { return load.Send(user, "GET", base+"/version") }},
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
