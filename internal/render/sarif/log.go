// Package sarif renders findings as SARIF 2.1.0, for code scanning and editors.
package sarif

import (
	"encoding/json"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/schedscope/schedscope/internal/render/sheet"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	schemaURI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	rootID    = "%SRCROOT%"
)

var levels = map[report.Severity]string{report.High: "error", report.Medium: "warning", report.Low: "note"}

type run struct {
	Tool struct {
		Driver struct {
			Name  string `json:"name"`
			Rules []rule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]invocation `json:"invocations"`
	ColumnKind  string        `json:"columnKind"`
	Results     []result      `json:"results"`

	root string
}

type invocation struct {
	Successful    bool           `json:"executionSuccessful"`
	Notifications []notification `json:"toolExecutionNotifications,omitempty"`
}

type notification struct {
	Level   string  `json:"level"`
	Message message `json:"message"`
}

type rule struct {
	ID          string  `json:"id"`
	Description message `json:"shortDescription"`
	Help        message `json:"help"`
}

type message struct {
	Text string `json:"text"`
}

type result struct {
	RuleID       string            `json:"ruleId"`
	Level        string            `json:"level,omitempty"`
	Message      message           `json:"message"`
	Locations    []location        `json:"locations,omitempty"`
	Related      []location        `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
	Suppressions []suppression     `json:"suppressions,omitempty"`
	Fixes        []fix             `json:"fixes,omitempty"`
}

type suppression struct {
	Kind string `json:"kind"`
}

type location struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact artifact `json:"artifactLocation"`
		Region   region   `json:"region,omitzero"`
	} `json:"physicalLocation"`
	Message message `json:"message,omitzero"`
}

type artifact struct {
	URI  string `json:"uri"`
	Base string `json:"uriBaseId,omitempty"`
}

// region has the fields of a report.Region.
type region struct {
	Line      int `json:"startLine"`
	Column    int `json:"startColumn,omitempty"`
	EndLine   int `json:"endLine,omitempty"`
	EndColumn int `json:"endColumn,omitempty"`
}

type fix struct {
	Description message   `json:"description"`
	Changes     [1]change `json:"artifactChanges"`
}

type change struct {
	Artifact     artifact      `json:"artifactLocation"`
	Replacements []replacement `json:"replacements"`
}

type replacement struct {
	Deleted  region  `json:"deletedRegion"`
	Inserted message `json:"insertedContent"`
}

// newRun names the tool after the command, so that one's upload does not close the other's alerts.
func newRun(command, root string, successful bool) *run {
	r := &run{ColumnKind: "unicodeCodePoints", Results: []result{}, root: root}
	r.Tool.Driver.Name, r.Tool.Driver.Rules = "schedscope "+command, []rule{}
	r.Invocations[0].Successful = successful
	return r
}

func (r *run) notify(level string, texts []string) {
	for _, text := range texts {
		r.Invocations[0].Notifications = append(r.Invocations[0].Notifications, notification{level, plain(text)})
	}
}

// SARIF reads brackets in a message as a link, and braces as a placeholder.
var markup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func plain(text string) message { return message{markup.Replace(text)} }

func (r *run) result(id, kind string, severity report.Severity, text string, at report.Location, related []report.Related) result {
	found := result{RuleID: kind, Level: levels[severity], Message: plain(text), Fingerprints: map[string]string{"schedscope/v1": id}}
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
	file, inRoot := sheet.Within(r.root, file)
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
