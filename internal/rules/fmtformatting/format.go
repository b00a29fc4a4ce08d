package fmtformatting

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// This file is about formats that are only known at run time.

// starred returns the text of a call whose format is built from constants and
// numbers, as if each number were the argument of a *:
//
//	fmt.Sprintf(fmt.Sprintf("%%.%df", digits), x)   is   fmt.Sprintf("%.*f", digits, x)
func starred(p *rule.Pass, call *ast.CallExpr, at int) (piece.List, bool) {
	built := p.Source(call.Args[at])
	args, format := slices.Clone(call.Args[at+1:]), ""
	for _, part := range formatParts(p, built) {
		text, known := part.Text, part.Kind == piece.Literal
		if part.Kind == piece.String {
			text, known = p.StringValue(part.Expr)
		}
		if known {
			format += text
			continue
		}
		verbs := strings.ReplaceAll(format, "%%", "")
		if !part.IsDecimal() || !openVerb.MatchString(verbs) {
			return nil, false
		}
		// The number is now read at the call, and not where the format was built.
		if !p.Unchanged(part.Expr, built.Pos(), p.Top(call).End()) || !p.VisibleAt(part.Expr, call) {
			return nil, false
		}
		// Each verb before the open one has taken an argument, and so has each star.
		taken := strings.Count(verbs, "%") - 1 + strings.Count(strings.Join(verbFlags.FindAllString(verbs, -1), ""), "*")
		args, format = slices.Insert(args, min(taken, len(args)), part.Expr), format+"*"
	}
	text, err := piece.Formatted(p, format, args)
	return text, err == nil && format != ""
}

var (
	// openVerb matches a format that ends where a width or a precision may come.
	openVerb  = regexp.MustCompile(`%[-+0]*(([0-9]*|\*)\.)?$`)
	verbFlags = regexp.MustCompile(`%[-+#0-9.*]*`)
)

// formatParts takes apart the expression that builds a format.
func formatParts(p *rule.Pass, built ast.Expr) piece.List {
	call, name := p.Call(built)
	if name != "fmt.Sprintf" || call.Ellipsis.IsValid() {
		return piece.Split(p, built)
	}
	format, known := p.KnownString(call.Args[0])
	parts, err := piece.Formatted(p, format, call.Args[1:])
	if !known || err != nil {
		return nil
	}
	return parts
}

// guardOfStars returns a statement that leaves a return's Sprintf to fmt where a width or a precision is out of its range, or "".
func (f printing) guardOfStars(built ast.Expr) string {
	stars, _ := f.text.Bounded()
	ret, ok := f.Parent(f.call).(*ast.ReturnStmt)
	if !ok || len(stars) != 1 || f.Called(f.call) != "fmt.Sprintf" {
		return ""
	}
	if !f.InList(ret) || !f.Private(f.Var(stars[0])) {
		return ""
	}
	if test, ok := f.Parent(f.Parent(ret)).(*ast.IfStmt); ok && strings.HasSuffix(f.Text(test.Cond), "> 1e6") {
		return "" // it is such a guard itself
	}
	swaps := map[ast.Node]string{}
	if built != nil {
		swaps[built] = f.spelledOut(built)
	}
	return fmt.Sprintf("if %[1]s < 0 || %[1]s > 1e6 {\n%[2]s // fmt has its own way with these\n}", f.Text(stars[0]), f.Spliced(ret, swaps))
}

// spelledOut writes a format without the local variables that dropFormat takes away.
func (f printing) spelledOut(format ast.Expr) string {
	if v := f.Var(format); v != nil && analysis.Global(v) {
		return f.Text(format)
	}
	source := f.Source(format)
	if call, name := f.Call(source); name == "fmt.Sprintf" {
		return f.Spliced(call, map[ast.Node]string{call.Args[0]: f.spelledOut(call.Args[0])})
	}
	return f.Text(source)
}

// dropFormat tidies away the variables that only held the format.
func dropFormat(p *rule.Pass, d *rule.Draft, format ast.Expr) {
	v := p.Var(format)
	if v == nil || analysis.Global(v) {
		return
	}
	stmt := p.Declaration(p.Def(v))
	if stmt == nil || len(p.Uses(v)) > 1 {
		d.Refuse("other code shares the format %s", v.Name())
		return
	}
	d.Delete(stmt)
	if call, name := p.Call(p.Source(format)); name == "fmt.Sprintf" && p.Source(format) == p.Given(p.Def(v)) {
		dropFormat(p, d, call.Args[0])
	} else if given := p.Given(p.Def(v)); p.Var(given) != nil {
		dropFormat(p, d, given)
	}
}

// choices lists the constants that a local variable may hold, as they are written. It is nil if it may hold anything else.
func choices(p *rule.Pass, v *types.Var) (formats []ast.Expr) {
	if !p.Private(v) || v.Kind() != types.LocalVar {
		return nil
	}
	for _, id := range append([]*ast.Ident{p.Def(v)}, p.Setters(v)...) {
		given := p.Given(id)
		if given == nil && id == p.Def(v) && p.StartsZero(v) {
			continue
		}
		stmt, isAssignment := p.Parent(id).(*ast.AssignStmt)
		if _, known := p.StringValue(given); !known || isAssignment && stmt.Tok == token.ADD_ASSIGN {
			return nil
		}
		if !slices.ContainsFunc(formats, func(e ast.Expr) bool { return p.Value(e).ExactString() == p.Value(given).ExactString() }) {
			formats = append(formats, given)
		}
	}
	return formats
}

// chooseFix is for a Sprintf whose format is one of a few constants. It gives each a case of its own:
//
//	return fmt.Sprintf(f, x)   =>   switch f { case "%.1f": return strconv.FormatFloat(x, 'f', 1, 64) ... }
func chooseFix(p *rule.Pass, call *ast.CallExpr) *rule.Draft {
	const mostChoices = 4
	v := p.Var(call.Args[0])
	formats, stmt := choices(p, v), p.Line(call)
	if len(formats) < 2 || len(formats) > mostChoices || p.Parent(call) != stmt {
		return nil
	}
	if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		return nil // the variable would be declared inside a case
	}
	w := piece.Writer{P: p, D: p.Draft(call, "give each format a case that uses strconv; the arguments' types are known, so the text is identical")}
	var heads, bodies []string
	buffer := ""
	for _, written := range formats {
		format, _ := p.StringValue(written)
		text, err := piece.Formatted(p, format, call.Args[1:])
		if err != nil || !text.OrderFree(p) || !p.VisibleAt(written, call) {
			return nil
		}
		if text.MayBeOperand(p) {
			w.D.DropsCopy(call)
		}
		if p.Overtaken(call, text.Operands()...) {
			w.D.Refuse("a later call in the statement may change an argument")
		}
		heads = append(heads, "case "+p.Text(written))
		// In a concatenation, a number would have a string of its own first.
		if len(text) == 1 || text.Converted() == 0 || p.Host(call) != stmt {
			bodies = append(bodies, p.Spliced(stmt, map[ast.Node]string{call: w.Concat(text)}))
			continue
		}
		if buffer == "" {
			buffer = p.LocalName(stmt, "b", "buf", "text")
			w.D.AddAbove(stmt, buffer+" := "+w.D.Builtin("make")+"([]"+w.D.Builtin("byte")+", 0, 64)")
		}
		appends := w.Statements(piece.Sink{Type: piece.Slice, Name: buffer}, text)
		bodies = append(bodies, appends+"\n"+p.Spliced(stmt, map[ast.Node]string{call: w.D.Builtin("string") + "(" + buffer + ")"}))
	}
	if p.StartsZero(v) {
		heads, bodies = append(heads, "default"), append(bodies, p.Text(stmt))
	} else {
		heads[len(heads)-1] = "default"
	}
	var cases []string
	for i, head := range heads {
		cases = append(cases, head+":\n"+bodies[i])
	}
	w.D.Replace(stmt, "switch "+v.Name()+" {\n"+strings.Join(cases, "\n")+"\n}")
	return w.D
}
