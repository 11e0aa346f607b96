package lab

import (
	"errors"
	"fmt"
	"slices"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"golang.org/x/sync/errgroup"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var mqttExperiment = &experiment{
	name:     "mqtt",
	question: "Does the paho MQTT client publish faster on one core (GOMAXPROCS=1), or without token.Wait?",
	claim: claim{
		text: "GOMAXPROCS=1 is faster: one client that waits for each QoS 0 message takes %s as long at the default.",
		of:   cell{row: "1 client, Wait"}, over: cell{row: "1 client, Wait, 1 P"}, atLeast: 1.1,
	},
	advice: "GOMAXPROCS=1 can suit a process that is a single chain of hand-offs, so try it with `schedscope tune`, " +
		"under the real number of clients.",
	open: openBroker,
	variants: func(s setup) (variants []variant) {
		for _, clients := range []int{1, 8} {
			for _, wait := range []bool{true, false} {
				name := units.Plural(clients, "client") + ", no Wait"
				if wait {
					name = units.Plural(clients, "client") + ", Wait"
				}
				usual := variant{
					name: name, measure: seconds("one message"),
					run: func() (reading, error) { return s.publish(clients, wait) },
				}
				single := usual
				single.name, single.procs = name+", 1 P", 1
				if s.Procs < 2 {
					usual.skip = string(oneProc)
				}
				variants = append(variants, usual, single)
			}
		}
		return variants
	},
	remarks: func(r results) []string {
		remarks := slices.Concat(
			r.remark("With 8 clients, the default takes %s as long as one P.", "8 clients, Wait", "8 clients, Wait, 1 P"),
			r.remark("Without Wait, one client takes %s as long as with it.", "1 client, no Wait", "1 client, Wait"))
		lowest := 1.0
		for _, row := range r.rows {
			lowest = slices.Min(append([]float64{lowest}, r.runs(cell{row.Name, arrived.Name})...))
		}
		if lowest < 1 {
			remarks = append(remarks, fmt.Sprintf("In the worst run only %.1f%% of the messages reached the "+
				"subscriber. QoS 0 lets a broker drop them.", 100*lowest))
		}
		return remarks
	},
}

const (
	warmMessages = 200
	payloadBytes = 64
)

// messages is how many a run times. It is a multiple of every number of clients, as warmMessages is.
func (s setup) messages() int { return 8 * max(int(s.Length/(80*time.Microsecond)), 1) }

func (s setup) publish(clients int, wait bool) (reading, error) {
	var connected []mqtt.Client
	for range clients {
		client, err := connect(s.Broker)
		if err != nil {
			return reading{}, err
		}
		defer client.Disconnect(uint(brokerTimeout.Milliseconds()))
		connected = append(connected, client)
	}
	payload := make([]byte, payloadBytes)
	send := func(messages int) error {
		var group errgroup.Group
		for _, client := range connected {
			group.Go(func() error {
				for left := messages / clients; left > 0; left-- {
					// Messages leave in order, so the last one's token stands for them all.
					token := client.Publish(s.Topic, 0, false, payload)
					if (wait || left == 1) && token.Wait() && token.Error() != nil {
						return token.Error()
					}
				}
				return nil
			})
		}
		return group.Wait()
	}
	warmHeap()
	errWarm := send(warmMessages)
	before, started := host.Usage(), time.Now()
	errTimed := send(s.messages())
	elapsed, after, messages := time.Since(started), host.Usage(), float64(s.messages())
	got := reading{Value: elapsed.Seconds() / messages}
	if after.Switches > 0 {
		got = got.with(report.Quantity{Name: "OS switches", Unit: "switches"},
			float64(after.Switches-before.Switches)/messages)
	}
	return got, errors.Join(errWarm, errTimed)
}
