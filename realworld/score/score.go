package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// views are two diagnoses of one run.
type views struct {
	// user is what `schedscope diagnose .` says in the driver's module. It is the one that is scored.
	user diagnosis
	// maintainer is that run's trace again, with the library as --source.
	maintainer diagnosis
}

// score prints a row for each case, then the totals. Any serious finding in a
// fixed version or in a well-tuned program counts as a false alarm.
func score(ctx context.Context, w io.Writer, cases []*testCase, schedscope string) error {
	var faults, hits, maintainerHits, falseAlarms int
	fmt.Fprintln(w, "| case | old version | result | library as `--source` | new version, or tuned program |")
	fmt.Fprintln(w, "|---|---|---|---|---|")
	for _, c := range cases {
		pinned, err := diagnose(ctx, schedscope, c.pinned)
		if err != nil {
			return err
		}
		healthy, fault := pinned.user, "| |"
		if c.New != "" {
			fixed, err := diagnose(ctx, schedscope, c.fixed)
			if err != nil {
				return err
			}
			faults++
			result := count(&hits, c.hit(pinned.user, fixed.user))
			maintainerResult := count(&maintainerHits, c.hit(pinned.maintainer, fixed.maintainer))
			healthy, fault = fixed.user, fmt.Sprintf("%s | %s | %s", pinned.user, result, maintainerResult)
		}
		alarm := ""
		if len(healthy.serious()) > 0 {
			falseAlarms++
			alarm = "false alarm: "
		}
		fmt.Fprintf(w, "| %s | %s | %s%s |\n", c.name, fault, alarm, healthy)
	}
	fmt.Fprintf(w, "\nWith the library as --source: %d of %d\n", maintainerHits, faults)
	fmt.Fprintf(w, "%d of %d hits, %d false alarms\n", hits, faults, falseAlarms)
	return nil
}

// count adds a hit to the total, and returns the word for it.
func count(total *int, hit bool) string {
	if !hit {
		return "miss"
	}
	*total++
	return "hit"
}

// diagnose records the driver once. It leaves run.trace, user.json and maintainer.json in its directory.
func diagnose(ctx context.Context, schedscope string, d driver) (views, error) {
	report := func(name string, args ...string) (parsed diagnosis, err error) {
		out, err := output(ctx, d.dir, schedscope, append([]string{"diagnose", "--json"}, args...)...)
		if err != nil {
			return parsed, err
		}
		if err := os.WriteFile(filepath.Join(d.dir, name), out, 0o644); err != nil {
			return parsed, err
		}
		err = json.Unmarshal(out, &parsed)
		return parsed, err
	}
	// The load lasts 2 s, so only a driver that hangs is stopped.
	user, err := report("user.json", "--duration=4s", "--save=run.trace", ".")
	if err != nil {
		return views{}, err
	}
	maintainer, err := report("maintainer.json", "--source", d.library, "run.trace")
	return views{user, maintainer}, err
}
