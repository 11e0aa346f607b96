package workload

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// The test binary stands in for a server and for its load.
func TestMain(m *testing.M) {
	address := os.Getenv("ADDRESS")
	switch os.Getenv("ROLE") {
	case "":
		os.Exit(m.Run())
	case "server":
		http.HandleFunc("/work", func(w http.ResponseWriter, _ *http.Request) {
			if os.Getenv("SIZE") == "" {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, "size ", os.Getenv("SIZE"))
		})
		fmt.Println(http.ListenAndServe(address, nil))
	case "stillborn":
		fmt.Println("no config")
		os.Exit(1)
	case "load":
		response, err := http.Get("http://" + address + "/work")
		if err != nil || os.Getenv("SIZE") != "" {
			fmt.Println("the load broke")
			os.Exit(1)
		}
		_, _ = io.Copy(os.Stdout, response.Body)
	}
}

func serverWorkload(t *testing.T, role string) *Workload {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ADDRESS", address)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	options := Options{Timeout: time.Minute}
	options.Metric, _ = CompileMetric(`size (\d+)`)
	if options.Load, err = serve.Parse("http://"+address, "ROLE=load "+strconv.Quote(os.Args[0])); err != nil {
		t.Fatal(err)
	}
	work, err := Prepare(t.Context(), Subject{Line: "ROLE=" + role + " " + strconv.Quote(os.Args[0])}, options, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return work
}

func TestEachRunHasAFreshServerUnderItsSetting(t *testing.T) {
	work := serverWorkload(t, "server")
	for _, size := range []float64{3, 4} {
		readings, err := work.Variant("", report.Setting{"SIZE": fmt.Sprint(size)}).Run(t.Context())
		if err != nil || readings[0].Value != size || readings[1].Quantity != report.WallTime || readings[1].Scored {
			t.Fatalf("got %+v, %v", readings, err)
		}
	}
	vacant := errors.New("nothing answers")
	err := work.Load.Start(t.Context(), 0, func() (<-chan struct{}, error) { return nil, vacant })
	if !errors.Is(err, vacant) {
		t.Error("the server was left running")
	}
}

func TestServerFailures(t *testing.T) {
	for role, want := range map[string]string{"stillborn": "no config", "server": "the load broke"} {
		if _, err := serverWorkload(t, role).Variant("", nil).Run(t.Context()); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", role, err, want)
		}
	}
}
