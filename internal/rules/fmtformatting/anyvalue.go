package fmtformatting

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A value of exactly one of these types has no methods for fmt to call.
const sprintValue = `// NAME is fmt.Sprint(v), with a quick way for the commonest types.
func NAME(v ANY) @.string {
	switch v := v.(type) {
	case @.string:
		return COPY
	case @.int:
		return @strconv.Itoa(v)
	case @.int64:
		return @strconv.FormatInt(v, 10)
	case @.bool:
		return @strconv.FormatBool(v)
	case @.float64:
		return @strconv.FormatFloat(v, 'g', -1, 64)
	}
	return @fmt.Sprint(v)
}`

// anyFix is for fmt.Sprint(v) and fmt.Sprintf("%v", v), where v may hold any type. It returns nil for other calls.
func anyFix(p *rule.Pass, call *ast.CallExpr, name string) *rule.Draft {
	if !printsOneValue(p, call, name) || call.Ellipsis.IsValid() || p.Func(call) == nil {
		return nil
	}
	value := call.Args[len(call.Args)-1]
	empty, ok := p.TypeOf(value).Underlying().(*types.Interface)
	if !ok || !empty.Empty() || analysis.Is[*types.TypeParam](types.Unalias(p.TypeOf(value))) {
		return nil
	}
	// After a type switch, fmt gets only what is left over.
	if analysis.AnyIn(p.Package, "has a type switch", p.Func(call), func(*ast.TypeSwitchStmt) bool { return true }) {
		return nil
	}
	copied := "@strings.Clone(v)"
	if !p.GoAtLeast(call, "go1.18") {
		copied = "@.string([]@.byte(v))"
	}
	d := p.Draft(call, "format strings, numbers and truth values with strconv, and leave the other types to fmt")
	helper := strings.NewReplacer("ANY", p.EmptyInterface(call), "COPY", copied).Replace(sprintValue)
	d.ReplaceRange(call.Pos(), value.Pos(), d.Helper("sprintValue", helper)+"(")
	return d
}

// printsOneValue reports whether a call has one value, and gives it the default format.
func printsOneValue(p *rule.Pass, call *ast.CallExpr, name string) bool {
	switch name {
	case "Sprint":
		return len(call.Args) == 1
	case "Sprintf":
		return len(call.Args) == 2 && p.HasValue(call.Args[0], `"%v"`)
	}
	return false
}
