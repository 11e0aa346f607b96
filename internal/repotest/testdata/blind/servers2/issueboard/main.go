// Issueboard lists a project's tickets together with their authors.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

type ticket struct {
	Title    string `json:"title"`
	AuthorID string `json:"authorId"`
	Author   string `json:"author"`
}

type board struct {
	client    *http.Client
	directory string
	projects  map[string][]ticket
}

// names asks the directory for the display names of the given people.
func (b *board) names(ids ...string) (map[string]string, error) {
	resp, err := b.client.Get(b.directory + "/people?ids=" + strings.Join(ids, ","))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var names map[string]string
	err = json.NewDecoder(resp.Body).Decode(&names)
	return names, err
}

func (b *board) addAuthors(tickets []ticket) error {
	for i, t := range tickets {
		names, err := b.names(t.AuthorID)
		if err != nil {
			return err
		}
		tickets[i].Author = names[t.AuthorID]
	}
	return nil
}

func (b *board) joinAuthors(tickets []ticket) error {
	ids := make([]string, len(tickets))
	for i, t := range tickets {
		ids[i] = t.AuthorID
	}
	names, err := b.names(ids...)
	for i, t := range tickets {
		tickets[i].Author = names[t.AuthorID]
	}
	return err
}

func (b *board) tickets(c echo.Context) error {
	tickets := append([]ticket(nil), b.projects[c.Param("project")]...)
	fill := b.addAuthors
	if *fixed {
		fill = b.joinAuthors
	}
	if err := fill(tickets); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, tickets)
}

func (b *board) summary(c echo.Context) error {
	return c.JSON(http.StatusOK, map[string]int{"open": len(b.projects[c.Param("project")])})
}

// people stands in for the company directory.
func people(w http.ResponseWriter, r *http.Request) {
	time.Sleep(time.Millisecond)
	names := make(map[string]string)
	for id := range strings.SplitSeq(r.FormValue("ids"), ",") {
		names[id] = "Person " + id
	}
	json.NewEncoder(w).Encode(names)
}

func sampleProjects() map[string][]ticket {
	projects := make(map[string][]ticket)
	for p := range 1000 {
		size := 1 + p%2
		if p%25 == 7 {
			size = 30 + p%20
		}
		id := strconv.Itoa(p)
		for t := range size {
			projects[id] = append(projects[id], ticket{Title: fmt.Sprint("Ticket ", t), AuthorID: strconv.Itoa(p + t)})
		}
	}
	return projects
}

func main() {
	flag.Parse()
	directory := http.NewServeMux()
	directory.HandleFunc("GET /people", people)
	b := &board{client: load.NewClient(), directory: load.Serve(directory), projects: sampleProjects()}

	var rec load.Recorder
	e := echo.New()
	e.Use(echo.WrapMiddleware(rec.Middleware))
	e.GET("/tickets/:project", b.tickets)
	e.GET("/summary/:project", b.summary)

	base := load.Serve(e)
	load.Run(
		load.Stream{Every: 6 * time.Millisecond, Call: load.Request("GET", base+"/tickets/{n}")},
		load.Stream{Every: 15 * time.Millisecond, Call: load.Request("GET", base+"/summary/{n}")},
	)
	rec.Print()
}
