package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

// Choice is one value of one key of a setting.
type Choice struct{ Key, Value string }

// ParseChoices checks the values of --env and --cpus. The runtime ignores a
// GOGC or GOMAXPROCS that it can't read, which would pass for "no difference".
func ParseChoices(env, sets []string) (choices []Choice, err error) {
	for _, variable := range env {
		key, value, _ := strings.Cut(variable, "=")
		n, notNumber := strconv.Atoi(value)
		switch {
		case !proc.IsAssignment(variable):
			return nil, fmt.Errorf("--env %s: write KEY=VALUE, as in --env GOGC=400", variable)
		case key == report.CPUs:
			return nil, fmt.Errorf("--env %s: that name is kept for --cpus", variable)
		case key == "GOGC" && value != "off" && notNumber != nil:
			return nil, fmt.Errorf("--env %s: GOGC is one number, or off. Repeat --env for each value", variable)
		case key == "GOMAXPROCS" && (notNumber != nil || n < 1):
			return nil, fmt.Errorf("GOMAXPROCS can't be %q: it is one number, from 1 up", value)
		case key == "GOMAXPROCS":
			value = strconv.Itoa(n)
		}
		choices = append(choices, Choice{key, value})
	}
	for _, list := range sets {
		set, err := cpuset.Usable(list)
		if err != nil {
			return nil, fmt.Errorf("--cpus: %w", err)
		}
		choices = append(choices, Choice{report.CPUs, set.String()})
	}
	return choices, nil
}

// OneSetting is for a command that runs under its choices, and does not try each.
func OneSetting(choices []Choice) (report.Setting, error) {
	setting := report.Setting{}
	for _, choice := range choices {
		if other, taken := setting[choice.Key]; taken && other != choice.Value {
			return nil, fmt.Errorf("%s has two values, %s and %s. Give one, which both sides run under, "+
				"or try each with `schedscope tune`", choice.Key, other, choice.Value)
		}
		setting[choice.Key] = choice.Value
	}
	return setting, nil
}
