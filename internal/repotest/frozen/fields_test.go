package frozen

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The saved documents lack the fields and words that only some runs give. This list has all.
func TestFieldsAndWordsOfDocuments(t *testing.T) {
	loaded := load(t, "../../report")
	scope := loaded[slices.IndexFunc(loaded, func(p *types.Package) bool { return p.Name() == "report" })].Scope()
	s := shapes{seen: map[types.Type]bool{}}
	for _, name := range scope.Names() {
		switch object := scope.Lookup(name).(type) {
		case *types.TypeName:
			if header, _, _ := types.LookupFieldOrMethod(object.Type(), false, nil, "Header"); header != nil {
				s.of(object.Type())
			}
		case *types.Const:
			if object.Exported() && object.Val().Kind() == constant.String {
				s.lines = append(s.lines, fmt.Sprintf("%s may be %s", s.of(types.Default(object.Type())), object.Val()))
			}
		}
	}
	holdTo(t, "testdata/json.txt", s.lines)
}

// shapes words types as encoding/json writes them, with a line for each field of an object.
type shapes struct {
	seen  map[types.Type]bool
	lines []string
}

// listedAs gives the frozen list's name for a Go type, where they differ. JSON carries neither.
var listedAs = map[string]string{
	"Health": "Verdict", "Verdict": "Outcome", "ClaimStatus": "ClaimVerdict", "SettingResult": "Experiment",
}

func (s *shapes) of(t types.Type) string {
	name := types.TypeString(t, func(*types.Package) string { return "" })
	name = cmp.Or(listedAs[name], name)
	switch inner := t.Underlying().(type) {
	case *types.Pointer:
		return s.of(inner.Elem())
	case *types.Slice:
		return "list of " + s.of(inner.Elem())
	case *types.Map:
		return "map of " + s.of(inner.Elem())
	case *types.Struct:
		if !s.seen[t] {
			s.seen[t] = true
			s.addFields(name, inner, false)
		}
	case *types.Basic:
		if inner.Info()&types.IsInteger != 0 {
			return "integer"
		}
	}
	return name
}

func (s *shapes) addFields(object string, fields *types.Struct, optional bool) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		switch pointer, isPointer := field.Type().(*types.Pointer); {
		case name == "-" || !field.Exported():
		case name == "" && field.Embedded() && isPointer:
			s.addFields(object, pointer.Elem().Underlying().(*types.Struct), true)
		case name == "" && field.Embedded():
			s.addFields(object, field.Type().Underlying().(*types.Struct), optional)
		default:
			line := fmt.Sprintf("%s.%s: %s", object, cmp.Or(name, field.Name()), s.of(field.Type()))
			if optional || strings.Contains(options, "omit") {
				line += ", optional"
			}
			s.lines = append(s.lines, line)
		}
	}
}
