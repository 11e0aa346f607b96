package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/schedscope/schedscope/internal/measure/lab"
)

// promises has a line for each thing that a user's script can rely on.
func promises() []string {
	lines := []string{
		fmt.Sprintf("exit %d: done", exitStatus(nil, &strings.Builder{})),
		fmt.Sprintf("exit %d: a gate tripped", exitStatus(errCheckFailed, &strings.Builder{})),
		fmt.Sprintf("exit %d: could not be done", exitStatus(os.ErrNotExist, &strings.Builder{})),
		"variable " + brokerPasswordVariable,
	}
	root := Root()
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		lines = append(lines, "command "+command.Use)
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			name := command.Name() + " --" + flag.Name
			lines = append(lines, fmt.Sprintf("%s %s, default %q", name, flag.Value.Type(), flag.DefValue))
			if flag.Shorthand != "" {
				lines = append(lines, name+" is -"+flag.Shorthand)
			}
			if choice, ok := flag.Value.(*choice); ok {
				for _, word := range choice.allowed {
					lines = append(lines, name+" takes "+word)
				}
			}
		})
	}
	for _, kind := range allKinds() {
		lines = append(lines, "kind "+withoutDescription(kind))
	}
	for _, name := range lab.Names() {
		lines = append(lines, "experiment "+name)
	}
	return lines
}

// The list has no -update, so that no line leaves it by accident.
func TestReleasedInterfaceHolds(t *testing.T) {
	name := filepath.Join("testdata", "interface.txt")
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	current := promises()
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("users rely on this, and it no longer holds: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(released, line) {
			t.Errorf("if this is to hold for good, add it to %s: %s", name, line)
		}
	}
}

func TestAFlagMeansTheSameInEveryCommand(t *testing.T) {
	first := map[string]string{}
	for _, command := range Root().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			// A choice ends with its words, which depend on the command.
			usage := flag.Usage
			if choice, ok := flag.Value.(*choice); ok {
				usage = strings.TrimSuffix(usage, strings.Join(choice.allowed, ", "))
			}
			meaning := fmt.Sprintf("%s, default %q: %s", flag.Value.Type(), flag.DefValue, usage)
			if earlier, seen := first[flag.Name]; seen && earlier != meaning {
				t.Errorf("--%s is\n\t%s\nin %s, but elsewhere\n\t%s", flag.Name, meaning, command.Name(), earlier)
			}
			first[flag.Name] = meaning
		})
	}
}

// A flag that flagGroups lacks would be missing from the help.
func TestFlagGroupsHaveEveryFlagAndNoOther(t *testing.T) {
	values, used := map[string]flagValue{}, map[string]bool{}
	for _, group := range flagGroups {
		for _, value := range group.flags {
			values[value.flag] = value
		}
	}
	root := Root()
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			used[flag.Name] = true
			value, listed := values[flag.Name]
			_, completes := command.GetFlagCompletionFunc(flag.Name)
			takesValue := flag.NoOptDefVal == ""
			if !listed || takesValue != (value.placeholder != "") || takesValue != completes {
				t.Errorf("%s --%s: listed %t, takes a value %t, placeholder %q, completes %t", command.Name(), flag.Name, listed, takesValue, value.placeholder, completes)
			}
		})
	}
	for name := range values {
		if !used[name] {
			t.Errorf("no command has --%s", name)
		}
	}
}
