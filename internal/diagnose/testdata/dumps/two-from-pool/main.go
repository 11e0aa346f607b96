package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type session struct{}

type sessions struct{ free chan *session }

func newSessions(n int) *sessions {
	s := &sessions{make(chan *session, n)}
	for range n {
		s.free <- &session{}
	}
	return s
}

func (s *sessions) get() *session  { return <-s.free }
func (s *sessions) put(c *session) { s.free <- c }

func (s *sessions) copyFile() {
	from := s.get()
	defer s.put(from)
	time.Sleep(120 * time.Millisecond)
	to := s.get() // root
	defer s.put(to)
}

func main() {
	s := newSessions(3)
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.copyFile() }), "/")
}
