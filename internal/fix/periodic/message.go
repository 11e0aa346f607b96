package periodic

import (
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// message is what one call prints.
type message struct {
	// pattern matches it, and sample is one that it could print.
	pattern, sample string
	// recognizable is set if it has words of its own, and no argument that could hold a program's results.
	recognizable bool
	runs         schedule
}

// style is what surrounds a message in the output.
type style int

const (
	notPrinted style = iota
	plain            // nothing, as with fmt
	logged           // a prefix, as with log
	structured       // a level before it, and fields after it
)

var (
	printName = regexp.MustCompile(`^(Print|Fprint)(f|ln)?$`)
	levelName = regexp.MustCompile(`^(Debug|Info|Warn|Warning|Msg)(f|ln|w|Context)?$`)
	verb      = regexp.MustCompile(`%[-+# 0-9.*\[\]]*[a-zA-Z%]`)
)

func isLogger(function *types.Func) bool {
	if function == nil || function.Pkg() == nil {
		return false
	}
	return strings.Contains(function.Pkg().Name(), "log") || path.Base(function.Pkg().Path()) == "zap"
}

func styleOf(p *flow.Program, call *ast.CallExpr) style {
	switch called := p.Called(call); {
	case called == nil || called.Pkg() == nil || len(p.Targets(call.Fun)) > 0:
	case called.Pkg().Path() == "fmt" && printName.MatchString(called.Name()):
		return plain
	case called.Pkg().Path() == "log" && printName.MatchString(called.Name()):
		return logged
	case isLogger(called) && (levelName.MatchString(called.Name()) || printName.MatchString(called.Name())):
		return structured
	}
	return notPrinted
}

func messageOf(p *flow.Program, call *ast.CallExpr) (m message, ok bool) {
	how := styleOf(p, call)
	if how == notPrinted {
		return m, false
	}
	name, args := p.Called(call).Name(), call.Args
	if strings.HasPrefix(name, "Fprint") || strings.HasSuffix(name, "Context") {
		args = args[1:]
	}
	if len(args) == 0 {
		return m, false
	}
	if how == structured && !strings.HasSuffix(name, "f") {
		args = args[:1]
	}
	format := formatOf(p, name, args)
	m.recognizable = strings.ContainsFunc(verb.ReplaceAllString(format, ""), unicode.IsLetter)
	for _, arg := range args {
		m.recognizable = m.recognizable && isScalar(p.Info.TypeOf(arg))
	}
	if how != plain {
		format = strings.TrimSuffix(format, "\n")
	}
	m.pattern, m.sample = expand(format)
	switch {
	case how == logged:
		m.pattern = `(?m)^(?:.*\W)?` + m.pattern + `\n`
		m.sample += "\n"
	case how == structured:
		m.pattern = `(?m)^.*(?:(?:INFO?|WA?RN|DEBUG|DBG)\S* +|msg="?|"(?:msg|message)":"|\t)` + m.pattern +
			`(?:["\t ].*)?\n`
		m.sample = "INFO " + m.sample + "\n"
	case !strings.HasPrefix(format, "\r"):
		m.pattern = `(?m)(?:^|\r)` + m.pattern
	}
	if how == plain && strings.HasSuffix(format, "\r") { // each starts where the one before it ends
		m.pattern = strings.TrimPrefix(m.pattern, `(?m)(?:^|\r)`)
	}
	return m, true
}

// formatOf spells a call as a format for Printf.
func formatOf(p *flow.Program, name string, args []ast.Expr) string {
	var parts []string
	for _, arg := range args {
		value := p.Info.Types[arg].Value
		switch {
		case value == nil || value.Kind() != constant.String:
			parts = append(parts, "%v")
		case strings.HasSuffix(name, "f"):
			parts = append(parts, constant.StringVal(value))
		default:
			parts = append(parts, strings.ReplaceAll(constant.StringVal(value), "%", "%%"))
		}
	}
	switch {
	case strings.HasSuffix(name, "f"):
		return parts[0]
	case strings.HasSuffix(name, "ln"):
		return strings.Join(parts, " ") + "\n"
	}
	return strings.Join(parts, "")
}

// expand takes each verb for one word, which may be padded.
func expand(format string) (pattern, sample string) {
	from := 0
	for _, at := range verb.FindAllStringIndex(format, -1) {
		pattern += regexp.QuoteMeta(format[from:at[0]])
		sample += format[from:at[0]]
		from = at[1]
		switch format[at[1]-1] {
		case '%':
			pattern, sample = pattern+"%", sample+"%"
		case 'd':
			pattern, sample = pattern+` *[-+]?\d+ *`, sample+"1"
		default:
			pattern, sample = pattern+` *\S+ *`, sample+"1"
		}
	}
	return pattern + regexp.QuoteMeta(format[from:]), sample + format[from:]
}
