// Shortlinks turns long addresses into short codes and back.
package main

import (
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"blind/servers2/load"
)

type link struct {
	Code    string    `json:"code"`
	Target  string    `json:"target"`
	Created time.Time `json:"created"`
}

type store struct {
	mu    sync.RWMutex
	links map[string]link
}

func (s *store) add(target string) link {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := link{Code: strconv.Itoa(len(s.links)), Target: target, Created: time.Now()}
	s.links[l.Code] = l
	return l
}

func (s *store) find(code string) (link, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	l, ok := s.links[code]
	return l, ok
}

func (s *store) size() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.links)
}

func (s *store) shorten(c *gin.Context) {
	target, err := url.ParseRequestURI(c.Query("target"))
	if err != nil {
		c.JSON(http.StatusBadRequest, gin.H{"error": err.Error()})
		return
	}
	c.JSON(http.StatusCreated, s.add(target.String()))
}

func (s *store) expand(c *gin.Context) {
	l, ok := s.find(c.Param("code"))
	if !ok {
		c.Status(http.StatusNotFound)
		return
	}
	c.JSON(http.StatusOK, l)
}

func (s *store) totals(c *gin.Context) {
	c.JSON(http.StatusOK, gin.H{"links": s.size()})
}

func main() {
	s := &store{links: make(map[string]link)}
	for i := range 2000 {
		s.add("/articles/" + strconv.Itoa(i))
	}

	var rec load.Recorder
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.Use(func(c *gin.Context) {
		defer rec.Observe(c.FullPath(), time.Now())
		c.Next()
	})
	r.POST("/shorten", s.shorten)
	r.GET("/expand/:code", s.expand)
	r.GET("/totals", s.totals)

	base := load.Serve(r)
	load.Run(
		load.Stream{Every: 4 * time.Millisecond, Call: load.Request("GET", base+"/expand/{n}")},
		load.Stream{Every: 8 * time.Millisecond, Call: load.Request("POST", base+"/shorten?target=/news/{n}")},
		load.Stream{Every: 20 * time.Millisecond, Call: load.Request("GET", base+"/totals")},
	)
	rec.Print()
}
