// Reports a steady stream of spans to a slow collector.
package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/openzipkin/zipkin-go/model"
	zipkinhttp "github.com/openzipkin/zipkin-go/reporter/http"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(100 * time.Millisecond)
		w.WriteHeader(http.StatusAccepted)
	}))
	reporter := zipkinhttp.NewReporter(collector.URL, zipkinhttp.Logger(log.New(io.Discard, "", 0)))

	arrivals := time.Tick(2 * time.Millisecond)
	load.Run(1, func(_, call int) error {
		<-arrivals
		trace := model.TraceID{Low: uint64(call + 1)}
		for id := range model.ID(5) {
			reporter.Send(model.SpanModel{
				SpanContext: model.SpanContext{TraceID: trace, ID: id + 1},
				Name:        "query",
				Timestamp:   time.Now(),
			})
		}
		return nil
	})
}
