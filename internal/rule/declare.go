package rule

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

var placeholder = regexp.MustCompile("\uE000([a-z0-9/]*)\\.(\\w+)")

// Std stands for a member of a standard package, such as "io.Reader" or
// "compress/gzip.Writer", in text that goes through Expand.
func Std(name string) string { return "\uE000" + name }

// Code turns each @path.Member of a template into Std("path.Member"), and each
// @.name into a built-in name. It is for the rule's own text, never the user's.
func Code(template string) string { return strings.ReplaceAll(template, "@", "\uE000") }

// Expand writes out the members and built-in names that Std and Code stand for,
// as they must be spelled just before at.
func (d *Draft) Expand(at ast.Node, text string) string {
	defer d.Move(d.Move(at))
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		m := placeholder.FindStringSubmatch(found)
		if m[1] == "" {
			return d.Builtin(m[2])
		}
		return d.Qualify(m[1], m[2])
	})
}

// GuardStartUp holds a fix to account for giving the function around at a new
// package variable with an initialiser.
func (p *Pass) GuardStartUp(d *Draft, at ast.Node) {
	if owner := p.Owner(at); p.RunsEarly(owner) {
		d.Refuse("a package variable's initialiser may call %s through an interface, before a new variable is set", owner.Name())
	}
	p.GuardOrder(d, at)
}

// GuardOrder is GuardStartUp for a variable whose zero value is ready to use.
func (p *Pass) GuardOrder(d *Draft, at ast.Node) {
	if owner := p.Owner(at); p.OrdersStartUp(owner) {
		d.Review("a package variable's initialiser uses %s and may now run later; check that no other initialiser needs it to run first", owner.Name())
	}
}

// A Value is something to compute once for the whole package.
type Value struct {
	Name    string
	Type    types.Type // a tuple for a value and an error
	At      ast.Node   // where it is used
	From    ast.Node   // the code that it stands for
	Expr    string     // what computes it, as written at package level; or else
	Body    string     // statements that return it
	Light   bool       // cheap, and cannot panic, so it may be done at start-up
	NoPanic bool
}

// Once declares v, and returns the expression that gives it. The draft must
// have been started at the package-level declaration.
func (p *Pass) Once(d *Draft, v Value) string {
	at := v.At
	owner := p.Owner(at)
	p.GuardOrder(d, at)
	p.GuardEarlyUse(d, at, v.From)
	// An initialiser may not mention the function that uses its variable, and
	// may not have run yet if start-up reaches that function through an interface.
	plainVar := !p.reaches(v.From, owner) && !p.RunsEarly(owner)
	if plainVar && v.Light {
		d.Declare(at, "var "+v.Name+" = "+v.Expr)
		return v.Name
	}
	if v.Body == "" {
		v.Body = "return " + v.Expr
	}
	value, results, helper := "", "", "sync.OnceValue"
	tuple, fails := v.Type.(*types.Tuple)
	if fails {
		value, helper = d.Type(tuple.At(0).Type()), "sync.OnceValues"
		results = "(" + value + ", " + d.Type(tuple.At(1).Type()) + ")"
	} else {
		value = d.Type(types.Default(v.Type))
		results = value
	}
	compute := "func() " + results + " {\n" + v.Body + "\n}"
	if plainVar && p.GoAtLeast(at, "go1.21") {
		d.Declare(at, "var "+v.Name+" = "+Std(helper)+"("+compute+")")
		return v.Name + "()"
	}
	if !v.Light && !v.NoPanic {
		d.Prove("check that the work cannot panic: after a panic, later calls would get a zero value")
	}
	state := p.GlobalName(v.Name + "State")
	fields, held := "value "+value, state+".value"
	if fails {
		fields, held = fields+"\nerr "+d.Type(tuple.At(1).Type()), held+", "+state+".err"
	}
	if v.Expr == "" {
		v.Expr = compute + "()"
	}
	d.Declare(at, "var "+state+" struct {\nonce "+Std("sync.Once")+"\n"+fields+"\n}\n\n"+
		"func "+v.Name+"() "+results+" {\n"+state+".once.Do(func() {\n"+held+" = "+v.Expr+"\n})\nreturn "+held+"\n}")
	return v.Name + "()"
}

// reaches reports whether the code in span, with the local constants that it uses, refers to owner.
func (p *Pass) reaches(span ast.Node, owner types.Object) bool {
	return p.LeadsBack(span, owner) || slices.ContainsFunc(p.Free(span), func(v *types.Var) bool {
		init, _ := p.Init(v)
		return init != nil && p.reaches(init, owner)
	})
}

// GuardEarlyUse holds a fix to account for keeping the first value that work gives, in the function around at.
func (p *Pass) GuardEarlyUse(d *Draft, at, work ast.Node) {
	if !p.RunsEarly(p.Owner(at)) {
		return
	}
	if v := p.ReachesVariable(work); v != nil {
		d.Review("start-up may get here through an interface, and the first value is now kept; check that %s is set by then", v.Name())
	}
}

// Substitute puts a package-level name in the place of e. If e only declares a
// variable that keeps its value, the name takes over from that variable too.
func (p *Pass) Substitute(d *Draft, e ast.Expr, name string) {
	v, stmt := p.Declares(e)
	alone := v != nil && len(p.Targets(e)) == 1 && !p.Commented(stmt)
	if !alone || strings.HasSuffix(name, ")") || p.Reassigned(v) {
		d.Replace(e, name)
		return
	}
	d.Delete(stmt)
	for _, id := range p.Uses(v) {
		d.Replace(id, name)
	}
}

// OutOfLoop returns a fix that builds the pointer that e declares on the first
// turn of a loop only. It is nil unless every turn would build an equal one.
func (p *Pass) OutOfLoop(e ast.Expr, summary string) *Draft {
	v, stmt := p.Declares(e)
	if v == nil || len(p.Targets(e)) != 1 {
		return nil
	}
	if !p.Repeatable(e) || p.UsageOfVar(v) != 0 {
		return nil
	}
	loop := p.Outermost(e, func(loop ast.Stmt) bool {
		varies := func(input *types.Var) bool { return analysis.DeclaredIn(input, loop) || !p.Fixed(input) }
		return !slices.ContainsFunc(p.Free(e), varies) && p.CanRaise(v, loop)
	})
	if loop == nil {
		return nil
	}
	d := p.Draft(loop, "%s", summary)
	d.AddAbove(loop, "var "+v.Name()+" "+d.Type(v.Type()))
	d.Replace(stmt, "if "+v.Name()+" == "+d.Builtin("nil")+" {\n"+v.Name()+" = "+p.Text(e)+"\n}")
	return d
}

// CanRaise reports whether v can be declared above loop instead: its name must
// mean nothing else wherever its scope would then reach.
func (p *Pass) CanRaise(v *types.Var, loop ast.Stmt) bool {
	// Its declaration and its uses must be the only places with that name.
	return p.Lookup(loop.Pos(), v.Name()) == nil && len(p.Named(v.Name(), p.Parent(p.Line(loop)))) == 1+len(p.Uses(v))
}

// Declare adds package-level declarations above the one that holds at, and its doc comment. text is as Expand takes it.
func (d *Draft) Declare(at ast.Node, text string) {
	decl := d.p.Top(at)
	pos := d.p.withDirectives(decl)
	d.ReplaceRange(pos, pos, "\n"+strings.TrimSpace(d.Expand(decl, text))+"\n\n")
}

// withDirectives is withDoc, with the compiler's directives too: they hold across blank lines.
func (p *Pass) withDirectives(decl ast.Decl) token.Pos {
	previous, _ := p.Cursor(decl).PrevSibling() // the package's name, at least
	above := analysis.Span{From: previous.Node().End(), To: withDoc(decl)}
	for _, group := range analysis.Between(p.File(decl.Pos()).Comments, above) {
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:") }) {
			return group.Pos()
		}
	}
	return above.To
}

// withDoc returns where a declaration starts, with its doc comment.
func withDoc(decl ast.Decl) token.Pos {
	if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil {
		return fn.Doc.Pos()
	}
	if gen, ok := decl.(*ast.GenDecl); ok && gen.Doc != nil {
		return gen.Doc.Pos()
	}
	return decl.Pos()
}
