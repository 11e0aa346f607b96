package compare

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/schedscope/schedscope/internal/measure/benchfile"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
)

var (
	simulations = flag.Int("simulations", 100, "pairs of files to simulate")
	byDefault   = Options{Plan: trial.Plan{Config: stats.Defaults}}
)

func compareTexts(t *testing.T, before, after string) *report.Comparison {
	t.Helper()
	document := &report.Comparison{Old: "old", New: "new"}
	if err := compareFiles(document, benchfile.Parse(before), benchfile.Parse(after), byDefault); err != nil {
		t.Fatal(err)
	}
	return document
}

// runs is ten results that rise from ns in steps of 0.1%.
func runs(name string, ns float64, rest string) (text string) {
	for i := range 10 {
		text += fmt.Sprintf("Benchmark%s 1 %g ns/op %s\n", name, ns*(1+float64(i)/1000), rest)
	}
	return text
}

func verdicts(document *report.Comparison) (list []string) {
	for _, result := range document.Results {
		list = append(list, fmt.Sprint(result.Name, " ", result.Unit, " ", result.Verdict))
	}
	return list
}

func TestEncodingsReadAlike(t *testing.T) {
	text := strings.ReplaceAll(runs("Größe-2", 100, ""), "\n", "\r\n")
	for _, as := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		name := filepath.Join(t.TempDir(), "old.txt")
		data, _ := as.NewEncoder().Bytes([]byte(text))
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := load(t.Context(), name, nil)
		if err != nil || got.benchmarks.Series[0].Name != "Größe-2" || len(got.benchmarks.Series[0].Values) != 10 {
			t.Errorf("%v: %+v, %v", as, got.benchmarks, err)
		}
	}
}

func TestMatching(t *testing.T) {
	for _, c := range []struct {
		name, before, after, note string
		want                      []string
	}{
		{
			"one name in two packages", "pkg: a\n" + runs("X", 100, "") + "pkg: b\n" + runs("X", 500, ""),
			"pkg: b\n" + runs("X", 400, ""),
			"Only in old, so not compared: a.X", []string{"b.X sec/op better"},
		},
		{
			"another GOMAXPROCS", runs("X-8", 100, ""), runs("X", 150, ""), "different GOMAXPROCS",
			[]string{"X sec/op worse"},
		},
		{
			"directions", runs("X", 100, "5 req/s 5 score"), runs("X", 100, "9 req/s 9 score"),
			"Lower was taken as better for score", []string{"X sec/op same", "X req/s better", "X score worse"},
		},
		{"an exact unit", "Unit B assume=exact\nBenchmarkX 1 100 B", "BenchmarkX 1 103 B", "", []string{"X B worse"}},
		{
			"one short benchmark", runs("X", 100, "") + "BenchmarkY 1 5 ns/op",
			runs("X", 100, "") + "BenchmarkY 1 50 ns/op",
			"Too few runs to be significant: Y", []string{"X sec/op same", "Y sec/op unsure"},
		},
	} {
		document := compareTexts(t, c.before, c.after)
		if got := verdicts(document); !slices.Equal(got, c.want) ||
			!strings.Contains(strings.Join(document.Notes, " "), c.note) || document.Inconclusive != "" {
			t.Errorf("%s: %q, with notes %q. %s", c.name, got, document.Notes, document.Inconclusive)
		}
	}
}

func TestCausesOfAProgramsRegression(t *testing.T) {
	test := stats.Test{Config: stats.Defaults, Paired: true}
	rise := func(quantity report.Quantity, from, to float64) report.Result {
		return test.Compare(quantity, slices.Repeat([]float64{from}, 8), slices.Repeat([]float64{to}, 8))
	}
	got := causes(rise(report.WallTime, 1, 2), []report.Result{
		rise(report.CPUTime, 1, 1), rise(report.PeakMemory, 100, 103),
		rise(report.VoluntarySwitches, 100, 900), rise(report.InvoluntarySwitches, 100, 200),
	}, stats.Defaults)
	if want := []string{"voluntary OS switches rose from 100 to 900"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// simulatedFile is 30 benchmarks, 10 runs each, with 3% noise. The machine
// drifts over the runs, and is slower throughout by offset.
func simulatedFile(random *rand.Rand, drift, offset float64) string {
	var text strings.Builder
	for run := range 10 {
		for benchmark := range 30 {
			ns := 100 * (1 + offset) * (1 + drift*float64(run)/10) * math.Exp(0.03*random.NormFloat64())
			fmt.Fprintf(&text, "BenchmarkN%d 1 %.2f ns/op\n", benchmark, ns)
		}
	}
	return text.String()
}

func TestIdenticalFilesSeldomDiffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, drift := range []float64{0, 0.15} {
		wrong := 0.0
		for range *simulations {
			if document := compareTexts(t, simulatedFile(random, drift, 0), simulatedFile(random, drift,
				0)); document.Has(report.Better) || document.Has(report.Worse) || document.Has(report.Negligible) {
				wrong += 1 / float64(*simulations)
			}
		}
		t.Logf("drift %g: a false verdict in %.1f%% of comparisons", drift, 100*wrong)
		// The true rate is just under alpha, so a sample is allowed two standard errors.
		if wrong > 0.05+2*math.Sqrt(0.05*0.95/float64(*simulations)) {
			t.Errorf("drift %g: that is more than alpha", drift)
		}
	}
}

func TestDriftBetweenFilesGetsANote(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	document := compareTexts(t, simulatedFile(random, 0, 0), simulatedFile(random, 0, 0.15))
	if !strings.Contains(strings.Join(document.Notes, " "), "machine's speed changed") {
		t.Errorf("the notes are %q", document.Notes)
	}
}

func TestDiagnoses(t *testing.T) {
	finding := func(id string, severity report.Severity, cost float64) report.Finding {
		return report.Finding{ID: id, Kind: id, Severity: severity, Cost: report.Cost{Metric: report.CPUShare, Value: cost}}
	}
	before := &report.Diagnosis{Health: report.HasFindings, Findings: []report.Finding{
		finding("fixed", report.High, 0.5), finding("unseen", report.High, 0.5), finding("hidden", report.High, 0.5),
		finding("steady", report.High, 0.5), finding("grown", report.Medium, 0.2), finding("eased", report.High, 0.9),
	}}
	after := &report.Diagnosis{Health: report.HasFindings, Unchecked: []string{"unseen"}, Ignored: before.Findings[2:3],
		Findings: []report.Finding{
			finding("steady", report.High, 0.55), finding("grown", report.High, 0.5), finding("eased", report.High, 0.5),
			finding("fresh", report.Medium, 0.2), finding("slight", report.Low, 0.05),
		}}
	document := &report.Comparison{}
	compareDiagnoses(document, before, after)
	var got []string
	for _, result := range document.Results {
		got = append(got, fmt.Sprint(result.Name, " ", result.Finding.Status, " ", result.Verdict))
	}
	want := []string{
		"fresh new worse", "slight new negligible", "grown changed worse", "eased changed unsure",
		"fixed gone better", "unseen gone unsure", "steady unchanged same",
	}
	if !slices.Equal(got, want) || !strings.HasPrefix(document.Notes[0], "hidden is still there") {
		t.Errorf("got %q, with notes %q", got, document.Notes)
	}
}
