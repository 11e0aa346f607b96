// Emits a steady stream of log records to an exporter that can't keep up.
package main

import (
	"context"
	"time"

	"github.com/schedscope/schedscope/realworld/load"
	"go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
)

type slowExporter struct{}

func (slowExporter) Export(context.Context, []sdklog.Record) error {
	time.Sleep(200 * time.Millisecond)
	return nil
}

func (slowExporter) Shutdown(context.Context) error   { return nil }
func (slowExporter) ForceFlush(context.Context) error { return nil }

func main() {
	provider := sdklog.NewLoggerProvider(sdklog.WithProcessor(sdklog.NewBatchProcessor(slowExporter{})))
	logger := provider.Logger("orders")

	var record log.Record
	record.SetEventName("order.shipped")
	record.SetSeverity(log.SeverityInfo)
	arrivals := time.Tick(5 * time.Millisecond)
	load.Run(1, func(_, _ int) error {
		<-arrivals
		for range 50 {
			logger.Emit(context.Background(), record)
		}
		return nil
	})
}
