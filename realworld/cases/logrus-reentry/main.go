// Logs a field whose MarshalJSON sometimes logs too.
package main

import (
	"io"
	"strconv"

	"github.com/schedscope/schedscope/realworld/load"
	"github.com/sirupsen/logrus"
)

type amount int

func (a amount) MarshalJSON() ([]byte, error) {
	if a < 0 {
		logrus.Warn("negative amount")
	}
	return strconv.AppendInt(nil, int64(a), 10), nil
}

func main() {
	logrus.SetOutput(io.Discard)
	logrus.SetFormatter(&logrus.JSONFormatter{})
	load.Run(1, func(_, call int) error {
		logrus.WithField("amount", amount(5000-call%5002)).Info("booked")
		return nil
	})
}
