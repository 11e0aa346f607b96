package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/schedscope/schedscope/internal/cli"
	"github.com/schedscope/schedscope/internal/report"
)

// diagnose runs `schedscope diagnose --json` in this process.
func diagnose(args ...string) (*report.Diagnosis, error) {
	var stdout, stderr bytes.Buffer
	args = append([]string{"diagnose", "--json"}, args...)
	if status := cli.Main(args, os.Stdin, &stdout, &stderr); stdout.Len() == 0 || status > 1 {
		return nil, fmt.Errorf("schedscope exited with status %d: %s", status, bytes.TrimSpace(stderr.Bytes()))
	}
	var d report.Diagnosis
	return &d, json.Unmarshal(stdout.Bytes(), &d)
}

// diagnoseLive builds the program and runs it. It changes the working directory to the program's.
func (c testCase) diagnoseLive(flags ...string) (*report.Diagnosis, error) {
	if err := os.Chdir(c.dir); err != nil {
		return nil, err
	}
	return diagnose(slices.Concat(c.label.Flags, flags, []string{".", "--"}, c.args)...)
}
