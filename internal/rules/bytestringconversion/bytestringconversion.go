// Package bytestringconversion is the cause byte-string-conversion.
package bytestringconversion

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "byte-string-conversion",
	Area:   "Allocation",
	Title:  "converting between string and []byte",
	Why:    "A conversion copies the text, and the copy goes to the heap if it is long or is kept.",
	Remedy: "Stay in bytes or in strings: packages bytes and strings have the same functions, and a map lookup or a comparison with string(b) written in it makes no copy.",
	Before: "key := string(word)\nif id, ok := ids[key]; ok {\n\treturn id\n}\nids[key] = next",
	After:  "if id, ok := ids[string(word)]; ok {\n\treturn id\n}\nids[string(word)] = next",
	HoldsBack: []string{
		"An integer that strconv turns into a string, only for that to be written to a buffer, is appended there.",
		"No edit where the copy is kept or changed, or the bytes may change while it is in use.",
		"Graded review where a string that is kept would share the memory of the text that it was copied from.",
		"Graded review where another method or another type would reach code that pitstop cannot see, as with io.WriteString, and where a slice expression might reach past the length.",
	},
}, find)

func find(p *rule.Pass) {
	findNumbers(p)
	h := hoister{p, map[hoisted]string{}}
	for call := range analysis.Nodes[*ast.CallExpr](p.Package) {
		from := p.Converted(call)
		switch name := p.Called(call); {
		case name == "bufio.Scanner.Text":
			report(h, call, true, "runtime.slicebytetostring")
		case from == nil || p.IsConstant(from):
		case p.IsBasic(call, types.IsString) && p.IsSliceOf(from, types.Byte):
			report(h, call, true, "runtime.slicebytetostring")
		case p.IsSliceOf(call, types.Byte) && p.IsBasic(from, types.IsString):
			report(h, call, false, "runtime.stringtoslicebyte")
		case p.IsSliceOf(call, types.Rune) && p.IsBasic(from, types.IsString):
			reportRunes(h, call)
		}
	}
}

func report(h hoister, call *ast.CallExpr, toString bool, under string) {
	p := h.Pass
	if isFree(p, call) || isResult(p, call) {
		return
	}
	site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, under)}, Doubtful: p.Loop(call) == nil}
	s := staying{Pass: p, root: call, inBytes: toString}
	if s.fix() {
		site.Fixes = []*rule.Draft{s.d}
	} else if d := inStrings(p, call); d != nil {
		site.Fixes = []*rule.Draft{d}
	} else if d := h.hoist(call); d != nil {
		site.Fixes, site.Doubtful = []*rule.Draft{d}, true
	} else if declaresResult(p, call) {
		return
	} else {
		site.Withheld = "the copy is handed to code that needs this type, or is kept"
	}
	p.Found(site)
}

// isFree reports whether the compiler makes no copy for a conversion that stands where e does.
func isFree(p *rule.Pass, e ast.Expr) bool {
	switch outer := p.Parent(e).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(outer.Index) == e && !p.Assigned(outer)
	case *ast.BinaryExpr:
		return !p.IsNil(outer.Y) && !p.IsNil(outer.X)
	case *ast.SwitchStmt:
		return p.IsBasic(e, types.IsString)
	case *ast.RangeStmt:
		return p.IsSliceOf(e, types.Byte)
	}
	return false
}

// isResult reports whether the copy is what the code sets out to make, so that nothing can be saved.
func isResult(p *rule.Pass, e ast.Expr) bool {
	if from := p.Converted(e); from != nil && p.Converted(from) != nil {
		return false
	}
	switch outer := p.Parent(e).(type) {
	case *ast.ReturnStmt, *ast.CompositeLit, *ast.KeyValueExpr, *ast.SendStmt, *ast.IndexExpr:
		return !analysis.Is[*ast.IndexExpr](outer) || p.Assigned(outer.(ast.Expr)) && !analysis.Is[*ast.IncDecStmt](p.Parent(outer))
	case *ast.CallExpr:
		return p.Builtin(outer) == "append" && !outer.Ellipsis.IsValid() && ast.Unparen(outer.Args[0]) != e
	case *ast.AssignStmt:
		to := p.Targets(e)
		return len(to) == 1 && !analysis.Is[*ast.Ident](to[0])
	}
	return p.Func(e) == nil
}

// declaresResult reports whether the copy goes to a variable that is, or is cut into, a result.
func declaresResult(p *rule.Pass, call *ast.CallExpr) bool {
	to := p.Targets(call)
	if len(to) != 1 || p.Var(to[0]) == nil {
		return false
	}
	return slices.ContainsFunc(p.Uses(p.Var(to[0])), func(id *ast.Ident) bool {
		var e ast.Expr = id
		if part, ok := p.Parent(e).(*ast.SliceExpr); ok {
			e = part
		}
		return !analysis.Is[*ast.IndexExpr](p.Parent(e)) && isResult(p, e)
	})
}

func reportRunes(h hoister, call *ast.CallExpr) {
	p := h.Pass
	if isResult(p, call) {
		return
	}
	site := rule.Site{
		Node: call, Costs: []rule.Cost{p.Cost(call, "runtime.stringtoslicerune", "runtime.countrunes")},
		Title:    "converting a string to []rune",
		Why:      "The conversion decodes the whole string into a new array, four bytes a character.",
		Remedy:   "Range over the string, or decode what is needed with package unicode/utf8.",
		Withheld: "the code changes or keeps the runes",
	}
	site.Fixes = []*rule.Draft{h.hoist(call)}
	// Runes that are only read are the business of rune-conversion.
	if site.Fixes[0] == nil && p.UsageOf(call) == 0 {
		return
	}
	p.Found(site)
}
