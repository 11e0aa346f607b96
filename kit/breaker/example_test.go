package breaker_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/schedscope/schedscope/kit/breaker"
)

func Example() {
	b, err := breaker.New(breaker.Config{
		Name:     "stock",
		MinCalls: 2,
		OnChange: func(c breaker.Change) { fmt.Println(c.Name, "is", c.To, "because it is", c.Reason) },
	})
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		err := b.Do(context.Background(), func(context.Context) error { return errors.New("no connection") })
		var open *breaker.OpenError
		if errors.As(err, &open) {
			fmt.Println("rejected: retry in", open.RetryAfter.Round(10*time.Second))
		}
	}
	// Output:
	// stock is open because it is failing
	// rejected: retry in 30s
}
