package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/report"
)

func addGateFlag(command *cobra.Command, levels ...string) *choice {
	return addChoiceFlag(command, "fail-on", "", "exit 1 on a result that is at least this bad", levels...)
}

func gateDiagnosis(diagnosis *report.Diagnosis, level report.Severity) error {
	switch {
	case level == "":
		return nil
	case diagnosis.Reaches(level):
		return errCheckFailed
	case diagnosis.Health == report.Inconclusive:
		return errors.New("the diagnosis is inconclusive, so --fail-on can't pass it. Its notes say why")
	}
	return nil
}

// gateComparison fails on too few runs even with no gate, since nothing was compared. Findings can still be listed.
func gateComparison(comparison *report.Comparison, gated bool) error {
	switch {
	case gated && comparison.Has(report.Worse):
		return errCheckFailed
	case comparison.Inconclusive != "" && (gated || comparison.Method != nil):
		return errors.New(comparison.Inconclusive)
	}
	return nil
}
