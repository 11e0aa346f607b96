package proc

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Ask runs a build tool, such as go or git, and returns its standard output.
// Verb names the tool's command in an error, which has all of its standard error.
func Ask(ctx context.Context, command Command, verb string) (string, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	child, err := Start(command)
	if err != nil {
		return "", err
	}
	child.keepsDaemons = true
	select {
	case <-child.Done():
	case <-ctx.Done():
	}
	switch state := child.Stop(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case !state.Success():
		return "", fmt.Errorf("%s %s failed:\n%s", command.Path, verb,
			cmp.Or(strings.TrimSpace(stderr.String()), state.String()))
	}
	return stdout.String(), nil
}
