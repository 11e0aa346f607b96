// Package html renders a document as one file that opens offline. Charts are
// SVG in the page, and the scripts only add interaction.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/timeline.js
	timelineScript string
	//go:embed assets/flame.js
	flameScript string
	//go:embed assets/table.js
	tableScript string
	//go:embed assets/dump.js
	dumpScript string
	//go:embed assets/dump.css
	dumpStyle string
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"count":        units.Count[int],
		"plural":       units.Plural,
		"percent":      units.Percent,
		"seconds":      units.Seconds,
		"function":     table.Function,
		"position":     table.Position,
		"pathFrom":     table.PathFrom,
		"describe":     table.Describe,
		"codeSpans":    codeSpans,
		"worth":        table.Worth,
		"fix":          table.Fix,
		"observations": table.Observations,
		"effect":       table.Effect,
		"endpoints":    table.Endpoints,
		"coreUse":      table.CoreUse,
		"hasIntervals": hasIntervals,
		"offChain":     table.OffChain,
		"experiment":   table.SettingSummary,
		"setting":      func(env map[string]string) string { return report.Setting(env).String() },
		"pc":           pc,
		"inc":          func(i int) int { return i + 1 },
	}).ParseFS(templateFiles, "templates/*.html"))
})

// heading is the top of every page.
type heading struct {
	Command, Target string
	Verdict, Lead   string
	Tone            string // the class that colours the verdict
	Facts           []table.Fact
}

// write puts the named template between the top and the foot of a page.
func write[View any](w io.Writer, head heading, name string, view View) error {
	script := timelineScript + flameScript + tableScript + dumpScript
	// A browser reads CRLF as LF before it takes the hash, and a checkout on Windows may have either.
	hash := sha256.Sum256(bytes.ReplaceAll([]byte(script), []byte("\r\n"), []byte("\n")))
	var body, page bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, view); err != nil {
		return err
	}
	err := templates().ExecuteTemplate(&page, "page", struct {
		heading
		Style      template.CSS
		Script     template.JS
		ScriptHash string
		Body       template.HTML
	}{
		head, template.CSS(style + dumpStyle), template.JS(script), base64.StdEncoding.EncodeToString(hash[:]),
		template.HTML(body.String()),
	})
	if err != nil {
		return err
	}
	_, err = w.Write(bytes.Map(visible, page.Bytes()))
	return err
}

// visible replaces the characters that could hide or reorder the text around them.
func visible(r rune) rune {
	if unicode.IsControl(r) && !unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

// codeSpan is a piece of a sentence, which is code if it was in backquotes.
type codeSpan struct {
	Text   string
	IsCode bool
}

func codeSpans(text string) (spans []codeSpan) {
	if strings.Count(text, "`")%2 != 0 {
		return []codeSpan{{Text: text}}
	}
	for i, piece := range strings.Split(text, "`") {
		spans = append(spans, codeSpan{piece, i%2 == 1})
	}
	return spans
}

// pc words a share as a length in SVG or CSS.
func pc(share float64) string { return number(100*share, 3) + "%" }

func number(x float64, decimals int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
