// Sends metrics through a statsd client with its default options.
package main

import (
	"net"

	"github.com/DataDog/datadog-go/statsd"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	agent, err := net.ListenPacket("udp", "127.0.0.1:0")
	load.Must(err)
	client, err := statsd.New(agent.LocalAddr().String())
	load.Must(err)

	tags := []string{"env:prod", "route:orders"}
	load.Run(1, func(_, call int) error {
		return client.Histogram("request.size", float64(call%1000), tags, 1)
	})
	load.Must(agent.Close())
}
