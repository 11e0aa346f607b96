package patch

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// parse gives a file whose positions are offsets plus one. UsesImport needs its objects resolved.
func parse(text []byte) (*ast.File, error) { return parser.ParseFile(token.NewFileSet(), "", text, 0) }

func offset(pos token.Pos) int { return int(pos) - 1 }

// updateImports works on the text, since printing a syntax tree would reformat the whole file.
func updateImports(before, text []byte, edits []Edit) ([]byte, error) {
	old, err := parse(before)
	if err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if edit.Import == "" {
			continue
		}
		if text, err = addImport(text, edit.Import); err != nil {
			return nil, err
		}
	}
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	for _, decl := range slices.Backward(importDecls(file)) {
		for _, spec := range slices.Backward(decl.Specs) {
			path, _ := strconv.Unquote(spec.(*ast.ImportSpec).Path.Value)
			switch {
			case !astutil.UsesImport(old, path) || astutil.UsesImport(file, path):
			case len(decl.Specs) == 1:
				text = cutLines(text, decl)
			default:
				text = cutLines(text, spec)
			}
		}
	}
	return text, nil
}

func importDecls(file *ast.File) (decls []*ast.GenDecl) {
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			decls = append(decls, decl)
		}
	}
	return decls
}

func addImport(text []byte, spec string) ([]byte, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	insert := func(at token.Pos, added string) Edit { return Edit{Start: offset(at), End: offset(at), Text: added} }
	decls := importDecls(file)
	switch {
	case len(decls) == 0:
		return splice(text, []Edit{insert(file.Name.End(), "\n\nimport "+spec)})
	case !decls[0].Lparen.IsValid():
		only := decls[0].Specs[0]
		return splice(text, []Edit{insert(only.Pos(), "(\n\t"+spec+"\n\t"), insert(only.End(), "\n)")})
	case len(decls[0].Specs) == 0:
		return splice(text, []Edit{insert(decls[0].Rparen, spec)})
	}
	return splice(text, []Edit{insert(decls[0].Specs[0].Pos(), spec+"\n\t")})
}

// cutLines deletes a node, and its lines too if nothing else is on them.
func cutLines(text []byte, node ast.Node) []byte {
	head, tail := text[:offset(node.Pos())], text[offset(node.End()):]
	before, after := bytes.TrimRight(head, " \t"), bytes.TrimLeft(tail, " \t\r")
	if bytes.HasSuffix(before, lf) && bytes.HasPrefix(after, lf) {
		return slices.Concat(before, after[1:])
	}
	return slices.Concat(head, bytes.TrimPrefix(tail, []byte(";")))
}
