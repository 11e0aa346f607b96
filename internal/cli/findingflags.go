package cli

import (
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"
)

// These flags are for each command that makes a diagnosis.

func addDurationFlag(command *cobra.Command, duration *time.Duration) {
	command.Flags().DurationVar(duration, "duration", 10*time.Second, "record for at most this long")
}

func addIgnoreFlag(command *cobra.Command, ignore *[]string) {
	command.Flags().StringArrayVar(ignore, "ignore", nil, "set these findings aside; repeatable")
}

// addEndpointFlag returns what compiles the flag. That gives nil if it is empty.
func addEndpointFlag(command *cobra.Command) func() (*regexp.Regexp, error) {
	pattern := command.Flags().String("endpoint", "", "judge only the requests whose name matches this regular expression")
	return func() (*regexp.Regexp, error) {
		if *pattern == "" {
			return nil, nil
		}
		endpoint, err := regexp.Compile(*pattern)
		if err != nil {
			return nil, fmt.Errorf("--endpoint takes a regular expression, as in --endpoint '^GET /orders': %w", err)
		}
		return endpoint, nil
	}
}
