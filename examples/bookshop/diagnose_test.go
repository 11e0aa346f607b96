//go:build e2e

package main

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const books, reports = "GET /books/{id}", "GET /reports/{region}"

type diagnosis struct {
	Requests []endpoint
	Findings []finding
	Time     struct{ Parts []part }
}

type endpoint struct {
	Name  string
	Count int
}

type part struct {
	State  string
	HeldBy string `json:"held_by"`
	Via    struct{ Function string }
}

type finding struct {
	Kind      string
	Endpoints []string
}

func (d diagnosis) blamesThePool() bool {
	return slices.ContainsFunc(d.Findings, func(f finding) bool {
		return f.Kind == "pool-limit" && slices.Contains(f.Endpoints, books)
	})
}

// reportsHoldUpBooks looks at all the requests, since on a busy machine the slowest are slow for other reasons.
func (d diagnosis) reportsHoldUpBooks() bool {
	return slices.ContainsFunc(d.Time.Parts, func(p part) bool {
		return p.HeldBy == reports && p.State == "network" && p.Via.Function == "main.(*shop).book"
	})
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// diagnose runs the bookshop under load, and checks that each endpoint has the client's count.
func diagnose(t *testing.T, bin string, args ...string) (d diagnosis) {
	t.Helper()
	address := freeAddress(t)
	command := exec.Command(filepath.Join(bin, "schedscope"), "diagnose", "--json", "--duration", "1m",
		"--ready", "http://"+address+"/ready", "--load", filepath.Join(bin, "load")+" -duration 3s -url http://"+address,
		".", "--", "-address", address)
	command.Args = append(command.Args, args...)
	var printed strings.Builder
	command.Stderr = &printed
	document, err := command.Output()
	if err == nil {
		err = json.Unmarshal(document, &d)
	}
	t.Log(printed.String())
	if err != nil {
		t.Fatal(err)
	}
	for route, name := range map[string]string{"books": books, "reports": reports} {
		line := regexp.MustCompile("route=" + route + ` count=(\d+)`).FindStringSubmatch(printed.String())
		if line == nil {
			t.Fatalf("the load printed no line for %s", route)
		}
		if count, _ := strconv.Atoi(line[1]); !slices.Contains(d.Requests, endpoint{name, count}) {
			t.Errorf("the client sent %d of %s, and the diagnosis has %v", count, name, d.Requests)
		}
	}
	return d
}

func TestWithPostgres(t *testing.T) {
	if os.Getenv("DATABASE_URL") == "" {
		t.Skip("run it under scripts/with-postgres")
	}
	bin := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", bin, "./load", "../../cmd/schedscope").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if d := diagnose(t, bin); !d.blamesThePool() || !d.reportsHoldUpBooks() {
		t.Errorf("with one pool, got %+v", d)
	}
	if d := diagnose(t, bin, "-report-pool"); d.reportsHoldUpBooks() {
		t.Errorf("with two pools, got %+v", d)
	}
}
