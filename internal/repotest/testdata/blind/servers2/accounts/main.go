// Accounts checks sessions and enrols whole teams with starter passwords.
package main

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha512"
	"flag"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

const (
	teamSize   = 10
	iterations = 30_000
)

type credential struct {
	salt string
	hash []byte
}

type service struct {
	client      *http.Client
	sessions    string
	credentials sync.Map
	turn        sync.Mutex
}

func (s *service) whoami(c echo.Context) error {
	resp, err := s.client.Get(s.sessions + "/sessions/" + c.Param("token"))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	return c.JSONBlob(resp.StatusCode, body)
}

func (s *service) createUser(name, password string) error {
	salt := rand.Text()
	hash, err := pbkdf2.Key(sha512.New, password, []byte(salt), iterations, 32)
	if err != nil {
		return err
	}
	s.credentials.Store(name, credential{salt: salt, hash: hash})
	return nil
}

func (s *service) enrol(c echo.Context) error {
	var g errgroup.Group
	if *fixed {
		s.turn.Lock()
		defer s.turn.Unlock()
		g.SetLimit(1)
	}
	passwords := make(map[string]string, teamSize)
	for i := range teamSize {
		name, password := fmt.Sprintf("%s-%d", c.Param("team"), i), rand.Text()
		passwords[name] = password
		g.Go(func() error { return s.createUser(name, password) })
	}
	if err := g.Wait(); err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, passwords)
}

func main() {
	flag.Parse()
	s := &service{client: load.NewClient()}
	s.sessions = load.Backend("GET /sessions/{token}", time.Millisecond, `{"user":"ada"}`)

	var rec load.Recorder
	e := echo.New()
	e.Use(echo.WrapMiddleware(rec.Middleware))
	e.GET("/whoami/:token", s.whoami)
	e.POST("/enrol/:team", s.enrol)

	base := load.Serve(e)
	load.Run(
		load.Stream{Every: 4 * time.Millisecond, Call: load.Request("GET", base+"/whoami/{n}")},
		load.Stream{Every: 400 * time.Millisecond, Call: load.Request("POST", base+"/enrol/team{n}")},
	)
	rec.Print()
}
