package proc

import (
	"slices"
	"testing"

	"github.com/mattn/go-shellwords"
)

func TestBackslashesSurviveOnWindows(t *testing.T) {
	for line, want := range map[string][]string{
		`.\bin\app.exe -o C:\temp\new\ x`:     {`.\bin\app.exe`, "-o", `C:\temp\new\`, "x"},
		`"C:\Program Files\a.exe" \\host\dir`: {`C:\Program Files\a.exe`, `\\host\dir`},
		`a 'C:\x y\' "it's\here"`:             {"a", `C:\x y\`, `it's\here`},
		`a "{\"k\": 1}" "C:\x y\\" \d+`:       {"a", `{"k": 1}`, `C:\x y\`, `\d+`},
	} {
		if got, err := shellwords.Parse(escapedFor("windows", line)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v; want %q", line, got, err, want)
		}
	}
	if got, _ := shellwords.Parse(escapedFor("linux", `a\ b`)); !slices.Equal(got, []string{"a b"}) {
		t.Errorf("elsewhere a backslash is an escape, but got %q", got)
	}
}
