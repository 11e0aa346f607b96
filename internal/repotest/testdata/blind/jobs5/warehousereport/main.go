// Warehousereport runs a chain of queries, each fed by the last one's result.
package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log"
	"sync"
	"time"

	"github.com/avast/retry-go/v4"
)

var errRunning = errors.New("job is still running")

// Warehouse stands in for the remote query service.
type Warehouse struct{ results sync.Map }

func (w *Warehouse) Start(id string, input uint32) {
	time.AfterFunc(15*time.Millisecond, func() {
		w.results.Store(id, crc32.Update(input, crc32.IEEETable, []byte(id)))
	})
}

func (w *Warehouse) Result(id string) (uint32, error) {
	time.Sleep(time.Millisecond)
	v, ok := w.results.Load(id)
	if !ok {
		return 0, errRunning
	}
	return v.(uint32), nil
}

type Policy struct {
	Initial, Max time.Duration
	Attempts     uint
}

var defaultPolicy = Policy{
	Initial:  250 * time.Millisecond,
	Max:      5 * time.Second,
	Attempts: 12,
}

func await[T any](ctx context.Context, p Policy, get func() (T, error)) (T, error) {
	return retry.DoWithData(get,
		retry.Context(ctx),
		retry.Attempts(p.Attempts),
		retry.Delay(p.Initial),
		retry.MaxDelay(p.Max),
		retry.DelayType(retry.BackOffDelay),
		retry.RetryIf(func(err error) bool { return errors.Is(err, errRunning) }),
	)
}

func query(ctx context.Context, w *Warehouse, id string, input uint32) (uint32, error) {
	w.Start(id, input)
	return await(ctx, defaultPolicy, func() (uint32, error) { return w.Result(id) })
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var w Warehouse
	var value uint32
	for _, step := range []string{"stage", "dedupe", "join", "rollup", "rank", "publish"} {
		next, err := query(ctx, &w, step, value)
		if err != nil {
			log.Fatalf("%s: %v", step, err)
		}
		value = next
	}
	fmt.Printf("report %08x\n", value)
}
