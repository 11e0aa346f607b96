// Sends metrics of different names from many goroutines through one statsd client.
package main

import (
	"fmt"
	"net"

	"github.com/DataDog/datadog-go/statsd"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	agent, err := net.ListenPacket("udp", "127.0.0.1:0")
	load.Must(err)
	client, err := statsd.New(agent.LocalAddr().String())
	load.Must(err)

	names := make([]string, 16)
	for i := range names {
		names[i] = fmt.Sprintf("worker%d.queue.depth", i)
	}
	tags := []string{"env:prod", "route:orders"}
	load.Run(len(names), func(worker, call int) error {
		return client.Gauge(names[worker], float64(call%1000), tags, 1)
	})
	load.Must(agent.Close())
}
