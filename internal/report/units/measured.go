package units

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/perf/benchunit"
)

// Measured words a value from an untraced run to four significant digits, as benchstat does: "310.2 ms", "12.50 MB".
func Measured(value float64, unit string) string {
	symbol := ""
	switch numerator, _, _ := strings.Cut(unit, "/"); {
	case numerator == "sec" || strings.HasSuffix(numerator, "-sec"):
		symbol = "s"
	case numerator == "B" || strings.HasSuffix(numerator, "-B"):
		symbol = "B"
	}
	switch size := math.Abs(value); {
	case symbol == "" && size >= 1e3 && size < 1e6:
		return Count(int64(math.Round(value)))
	case symbol != "s" && size < 1e3, value == 0:
		return strings.TrimSpace(fmt.Sprintf("%.4g %s", value, symbol))
	}
	scaled := benchunit.Scale(value, benchunit.Decimal)
	if symbol == "" {
		return scaled
	}
	digits := strings.TrimRight(scaled, "TGMkmµn")
	return digits + " " + scaled[len(digits):] + symbol
}

// Change words a signed fraction: "+0.25%", "-31.4%".
func Change(fraction float64) string {
	switch size := math.Abs(fraction); {
	case size == 0:
		return "0%"
	case size < 0.00995:
		return fmt.Sprintf("%+.2f%%", 100*fraction)
	case size < 0.9995:
		return fmt.Sprintf("%+.1f%%", 100*fraction)
	}
	return fmt.Sprintf("%+.0f%%", 100*fraction)
}

// Times words a ratio: "1.38x".
func Times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }
