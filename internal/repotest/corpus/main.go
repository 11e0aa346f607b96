// Command corpus scores diagnoses of programs whose fault is known, and records the traces that its test scores.
// CONTRIBUTING.md describes the labels, and when a case passes.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

const usage = `usage, from the root of the clone: go run ./internal/repotest/corpus COMMAND [FOLDER...]

  score    run each program that has a case.json, and score its diagnosis
  record   record each example's traces again, and score them

Folders are searched recursively. The default is examples`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || args[0] != "score" && args[0] != "record" {
		return errors.New(usage)
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	folders := args[1:]
	if len(folders) == 0 {
		folders = []string{"examples"}
	}
	cases, err := findCases(folders...)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if args[0] == "record" {
		return score(ctx, cases, corpus{root}.record)
	}
	return score(ctx, cases, func(c testCase) (*report.Diagnosis, error) { return c.diagnoseLive() })
}

// score prints a line for each case, and fails unless all of them pass.
func score(ctx context.Context, cases []testCase, diagnose func(testCase) (*report.Diagnosis, error)) error {
	passed := 0
	for _, c := range cases {
		d, err := diagnose(c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			err = c.check(d)
		}
		if err != nil {
			fmt.Printf("FAIL  %-30s %s\n", c, strings.ReplaceAll(err.Error(), "\n", "; "))
			continue
		}
		passed++
		fmt.Printf("ok    %-30s %s\n", c, headline(d))
	}
	fmt.Printf("%d of %d pass\n", passed, len(cases))
	if passed < len(cases) {
		return errors.New("some cases failed")
	}
	return nil
}
