package lab

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

const (
	brokerTimeout = 10 * time.Second
	// After this long with no message, the rest are taken as dropped.
	arrivalTimeout = 300 * time.Millisecond
)

var (
	arrived = report.Quantity{Name: "arrived", Unit: report.ShareUnit, HigherIsBetter: true}
	// paho adds no port of its own, except to WebSocket addresses.
	brokerPorts = map[string]string{
		"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883", "tls": "8883", "ws": "80", "wss": "443",
	}
)

// brokerURL completes what the user gave. Its error does not repeat that, since it may hold a password.
func brokerURL(given, password string) (*url.URL, error) {
	address, err := url.Parse(given)
	if err != nil || brokerPorts[address.Scheme] == "" || address.Hostname() == "" ||
		strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return nil, errors.New("--broker takes a URL such as mqtt://user:password@host:1883, with mqtt, mqtts, " +
			"ws or wss as its scheme. Percent-encode any of /?#% in the password")
	}
	if address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), brokerPorts[address.Scheme])
	}
	if _, has := address.User.Password(); address.User != nil && !has && password != "" {
		address.User = url.UserPassword(address.User.Username(), password)
	}
	return address, nil
}

// checkBroker finds a wrong address or password before minutes have been spent.
func checkBroker(ctx context.Context, given, password string) (string, error) {
	address, err := brokerURL(given, password)
	if err != nil {
		return "", err
	}
	client, err := connectUnless(ctx, address.String())
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", fmt.Errorf("can't use the broker at %s: %w. Check its address and your credentials, "+
			"or leave out --broker to use the built-in sink", address.Host, err)
	}
	client.Disconnect(uint(brokerTimeout.Milliseconds()))
	return address.String(), nil
}

func connect(broker string) (mqtt.Client, error) { return connectUnless(context.Background(), broker) }

func connectUnless(ctx context.Context, broker string) (mqtt.Client, error) {
	address, err := url.Parse(broker)
	if err != nil {
		return nil, errors.New("the broker's URL is damaged")
	}
	// A broker need not take an identifier of more than 23 characters.
	options := mqtt.NewClientOptions().SetClientID("schedscope" + rand.Text()[:12]).SetProtocolVersion(4).
		SetAutoReconnect(false).SetConnectTimeout(brokerTimeout)
	// AddBroker would escape the password's percent signs a second time.
	options.Servers = []*url.URL{address}
	client := mqtt.NewClient(options)
	return client, await(ctx, client.Connect())
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(brokerTimeout):
		return fmt.Errorf("no answer in %v", brokerTimeout)
	}
}

// broker is where the mqtt experiment publishes, with a subscriber that counts what arrives.
type broker struct {
	url, prefix string
	stopSink    func()
	subscriber  mqtt.Client
	runs        int

	mu       sync.Mutex
	received map[string]int // by topic, of which each run has its own
}

func openBroker(ctx context.Context, s setup) (_ fixture, err error) {
	b := &broker{
		url: s.Broker, prefix: "schedscope/lab/" + rand.Text()[:8] + "/", stopSink: func() {}, received: map[string]int{},
	}
	if b.url == "" {
		if b.url, b.stopSink, err = startSink(); err != nil {
			return nil, err
		}
	}
	if b.subscriber, err = connectUnless(ctx, b.url); err != nil {
		b.stopSink()
		return nil, fmt.Errorf("the subscriber could not connect: %w", err)
	}
	count := func(_ mqtt.Client, message mqtt.Message) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.received[message.Topic()]++
	}
	if err := await(ctx, b.subscriber.Subscribe(b.prefix+"#", 0, count)); err != nil {
		b.close()
		return nil, fmt.Errorf("could not subscribe to %s#: %w", b.prefix, err)
	}
	return b, nil
}

func (b *broker) close() {
	b.subscriber.Disconnect(uint(arrivalTimeout.Milliseconds()))
	b.stopSink()
}

func (b *broker) around(ctx context.Context, s setup, run func(setup) (reading, error)) (reading, error) {
	b.runs++
	s.Broker, s.Topic = b.url, b.prefix+strconv.Itoa(b.runs)
	got, err := run(s)
	if err != nil {
		return got, err
	}
	sent, received := warmMessages+s.messages(), 0
	timeout, last := brokerTimeout, time.Now()
	for ; received < sent && time.Since(last) < timeout; time.Sleep(time.Millisecond) {
		if ctx.Err() != nil {
			return got, context.Cause(ctx)
		}
		b.mu.Lock()
		if now := b.received[s.Topic]; now > received {
			received, last, timeout = now, time.Now(), arrivalTimeout
		}
		b.mu.Unlock()
	}
	if received == 0 {
		return got, fmt.Errorf("published %d messages, and none reached the subscriber. "+
			"Check that this user may publish and subscribe under schedscope/lab/", sent)
	}
	return got.with(arrived, float64(received)/float64(sent)), nil
}

// startSink runs the sink in a process of its own, so that it shares no scheduler with a client.
func startSink() (address string, stop func(), err error) {
	// Whatever would keep the sink from listening shows here, as an error that a skip can be read from.
	listener, err := listenOnLoopback()
	if err != nil {
		return "", nil, err
	}
	command, err := job{Sink: true}.command()
	if err := errors.Join(err, listener.Close()); err != nil {
		return "", nil, err
	}
	// The sink ends with its input, and so with this process, however that ends.
	input, lifeline, errIn := os.Pipe()
	announcement, output, errOut := os.Pipe()
	var stderr bytes.Buffer
	var child *proc.Child
	if err = errors.Join(errIn, errOut); err == nil {
		command.Stdin, command.Stdout, command.Stderr = input, output, &stderr
		child, err = proc.Start(command)
	}
	_, _ = input.Close(), output.Close()
	defer func() { _ = announcement.Close() }()
	if err != nil {
		_ = lifeline.Close()
		return "", nil, fmt.Errorf("the sink could not be started: %w", err)
	}
	stop = func() {
		_ = lifeline.Close()
		child.Stop()
	}
	line, err := bufio.NewReader(announcement).ReadString('\n')
	if err != nil {
		stop()
		return "", nil, fmt.Errorf("the sink %w", crashError("at its start", stderr.Bytes()))
	}
	return "tcp://" + strings.TrimSpace(line), stop, nil
}
