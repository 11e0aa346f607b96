// Score runs schedscope on libraries before and after a fix, and on well-tuned programs, and judges what it says.
//
//	realworld/run [flags] [CASE...]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

type options struct {
	root, schedscope, work string
	untraced               int
}

func main() {
	var o options
	flag.StringVar(&o.root, "root", ".", "the realworld `directory`")
	flag.StringVar(&o.schedscope, "schedscope", "schedscope", "the `program` to score")
	flag.StringVar(&o.work, "keep", "", "keep the drivers, traces and reports in this `directory`")
	flag.IntVar(&o.untraced, "untraced", 0, "in place of scoring, compare old and new over so many untraced `rounds`")
	flag.Parse()
	if err := run(o, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "realworld:", err)
		os.Exit(2)
	}
}

func run(o options, names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	cases, err := readCases(o.root, names)
	if err != nil {
		return err
	}
	if o.work == "" {
		if o.work, err = os.MkdirTemp("", "realworld"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(o.work) }()
	}
	// Everything is compiled before anything is measured.
	for _, c := range cases {
		fmt.Fprintln(os.Stderr, "building", c.name)
		if err := c.build(ctx, o.root, o.work); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if o.untraced > 0 {
		return compareUntraced(ctx, os.Stdout, cases, o.untraced)
	}
	return score(ctx, os.Stdout, cases, o.schedscope)
}
