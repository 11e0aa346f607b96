package cli

import (
	"io"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/bench"
	"github.com/schedscope/schedscope/internal/report/html"
	"github.com/schedscope/schedscope/internal/report/markdown"
	"github.com/schedscope/schedscope/internal/report/pprof"
	"github.com/schedscope/schedscope/internal/report/sarif"
	"github.com/schedscope/schedscope/internal/report/text"
)

// What each kind of document can be written as, by its own command and by report.
var (
	diagnosisFormats = renderers[report.Diagnosis]{
		"text": text.Diagnosis, "markdown": markdown.Diagnosis, "html": html.Diagnosis, "pprof": pprof.Diagnosis,
		"sarif": func(w io.Writer, d *report.Diagnosis) error { return sarif.Diagnosis(w, d, rules.Kinds()) },
	}
	fixFormats  = renderers[report.Fix]{"text": text.Fix, "markdown": markdown.Fix, "html": html.Fix}
	tuneFormats = renderers[report.Tune]{
		"text": text.Tune, "markdown": markdown.Tune, "html": html.Tune, "bench": bench.Tune,
	}
	compareFormats = renderers[report.Comparison]{
		"text": text.Comparison, "markdown": markdown.Comparison, "html": html.Comparison, "bench": bench.Comparison,
	}
	vetFormats = renderers[report.Vet]{"text": text.Vet, "markdown": markdown.Vet, "html": html.Vet, "sarif": sarif.Vet}
	labFormats = renderers[report.Lab]{"text": text.Lab, "markdown": markdown.Lab, "html": html.Lab, "bench": bench.Lab}
)

var savedDocuments = map[string]savedDocument{
	report.DiagnosisDocument: diagnosisFormats,
	report.FixDocument:       fixFormats,
	report.TuneDocument:      tuneFormats,
	report.CompareDocument:   compareFormats,
	report.VetDocument:       vetFormats,
	report.LabDocument:       labFormats,
}
