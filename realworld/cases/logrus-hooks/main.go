// Logs from many goroutines, with a hook that posts errors to a remote service.
package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/schedscope/schedscope/realworld/load"
	"github.com/sirupsen/logrus"
)

const workers = 16

type alertHook struct {
	client *http.Client
	url    string
}

func (alertHook) Levels() []logrus.Level { return []logrus.Level{logrus.ErrorLevel} }

func (h alertHook) Fire(entry *logrus.Entry) error {
	response, err := h.client.Post(h.url, "text/plain", strings.NewReader(entry.Message))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func main() {
	alerts := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		time.Sleep(20 * time.Millisecond)
	}))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}}

	logger := logrus.New()
	logger.SetOutput(io.Discard)
	logger.AddHook(alertHook{client, alerts.URL})
	load.Run(workers, func(worker, call int) error {
		entry := logger.WithField("worker", worker)
		if call%10 == 9 {
			entry.Error("payment refused")
		} else {
			entry.Info("payment taken")
		}
		return nil
	})
}
