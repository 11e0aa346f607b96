// Package report holds the types of every saved document. Their JSON is a
// contract: a field may be added, but never renamed or removed. What is
// unknown is left out, and a list is never null.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Schema is the version of the JSON contract.
const Schema = 1

// Header starts every document.
type Header struct {
	Schema   int    `json:"schema"`
	Document string `json:"document"`
}

// ReadHeader refuses what is no document, or one of a later schema. Its errors follow a file's name.
func ReadHeader(data []byte) (Header, error) {
	var header Header
	err := json.Unmarshal(data, &header)
	switch {
	case header.Schema > Schema:
		return header, fmt.Errorf("has schema %d, and this schedscope reads up to %d. Use a later release",
			header.Schema, Schema)
	case err != nil:
		return header, fmt.Errorf("is not a whole JSON document (%w). Save one with --json", err)
	case header.Schema < 1 || header.Document == "":
		return header, errors.New("is not a schedscope document. Save one with --json")
	}
	return header, nil
}

// Decode reads a saved document, and checks what renderers rely on. Its errors follow a file's name.
func Decode[Document any](data []byte) (*Document, error) {
	document := new(Document)
	err := json.Unmarshal(data, document)
	if checked, ok := any(document).(interface{ check() error }); ok && err == nil {
		err = checked.check()
	}
	if err != nil {
		return nil, fmt.Errorf("is a damaged document (%w). Save it again", err)
	}
	return document, nil
}

func (d *Diagnosis) check() error {
	if !slices.Contains([]Health{HasFindings, Healthy, Inconclusive}, d.Health) {
		return errors.New("it has no verdict")
	}
	all := slices.Clone(d.Timeline)
	for _, f := range d.Findings {
		if f.When != nil {
			all = append(all, *f.When)
		}
	}
	for _, series := range all {
		if err := series.check(); err != nil {
			return err
		}
	}
	if d.Profile != nil {
		return d.Profile.check()
	}
	return nil
}

func (v *Vet) check() error {
	if slices.ContainsFunc(v.Fixed, func(f VetFinding) bool { return f.Change == nil }) {
		return errors.New("a fixed finding has no change")
	}
	return nil
}
