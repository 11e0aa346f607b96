// Package sarif renders findings as SARIF 2.1.0, for code scanning and editors.
package sarif

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

const (
	schemaURI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	rootID    = "%SRCROOT%"
)

var levels = map[report.Severity]string{report.High: "error", report.Medium: "warning", report.Low: "note"}

// newRun names the tool after the command, so that one's upload does not close the other's alerts.
func newRun(command, root string) *run {
	r := &run{ColumnKind: "unicodeCodePoints", Results: []result{}, root: root}
	r.Tool.Driver.Name, r.Tool.Driver.Rules = "schedscope "+command, []rule{}
	// GitHub may refuse the upload of a run that was not successful. Notifications say what was not checked.
	r.Invocations[0].Successful = true
	return r
}

func (r *run) notify(level string, texts []string) {
	for _, text := range texts {
		r.Invocations[0].Notifications = append(r.Invocations[0].Notifications, notification{level, plain(text)})
	}
}

// In a message, SARIF reads braces as a placeholder and [text](target) as a link.
var (
	braces   = strings.NewReplacer("{", "{{", "}", "}}")
	brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// plain escapes brackets only where they could make a link, since a reader need not undo that elsewhere.
func plain(text string) message {
	if strings.Contains(text, "](") {
		text = brackets.Replace(text)
	}
	return message{braces.Replace(text)}
}

func (r *run) addRule(id, summary, description, help string) {
	r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, rule{id, message{summary}, message{description}, message{help}})
}

// fingerprints identify a result by the finding's ID, which survives edits to its line.
// GitHub matches alerts only by primaryLocationLineHash, so that is a hash of the ID.
func fingerprints(id string) map[string]string {
	hash := sha256.Sum256([]byte(id))
	return map[string]string{"schedscope/v1": id, "primaryLocationLineHash": fmt.Sprintf("%x:1", hash[:8])}
}

func (r *run) result(
	id, kind string, severity report.Severity, text string, at report.Location, related []report.Related,
) result {
	found := result{RuleID: kind, Level: levels[severity], Message: plain(text), Fingerprints: fingerprints(id)}
	if at.File != "" {
		found.Locations = []location{r.locate(at)}
	}
	for _, other := range related {
		if other.File != "" {
			place := r.locate(other.Location)
			place.ID, place.Message = len(found.Related)+1, plain(other.Role)
			found.Related = append(found.Related, place)
		}
	}
	return found
}

func (r *run) locate(at report.Location) (place location) {
	place.Physical.Artifact, place.Physical.Region = r.artifact(at.File), region{Line: max(at.Line, 0)}
	return place
}

func (r *run) artifact(file string) artifact {
	file, inRoot := table.Within(r.root, file)
	switch drive := len(file) > 2 && file[1:3] == ":/"; {
	case inRoot:
		return artifact{(&url.URL{Path: file}).String(), rootID}
	case drive, path.IsAbs(file):
		return artifact{URI: (&url.URL{Scheme: "file", Path: path.Join("/", file)}).String()}
	}
	return artifact{URI: (&url.URL{Path: file}).String()}
}

func (r *run) writeTo(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
		Runs    []*run `json:"runs"`
	}{schemaURI, "2.1.0", []*run{r}})
}
