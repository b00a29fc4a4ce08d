package rewrite

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
)

// NameFor returns a free package-level name for the value of e, such as
// "stopWords" or "parseTable": after the package's function that builds it, or
// the variable that takes it if that says something, or else its function and its kind.
func (p Pass) NameFor(e ast.Expr, kind string) string {
	if call, _ := p.Call(e); call != nil && p.Flow.Decl(p.Flow.Callee(call)) != nil {
		return p.GlobalName("shared" + Upper(trimVerb(p.Flow.Callee(call).Name())))
	}
	return p.NameAfter(e, p.Target(e), kind)
}

func trimVerb(name string) string {
	for _, verb := range []string{"new", "make", "build", "load", "get", "create"} {
		if rest, ok := strings.CutPrefix(Lower(name), verb); ok && rest != "" && rest == Upper(rest) {
			return rest
		}
	}
	return name
}

// NameAfter is NameFor with the variable given. It may be nil.
func (p Pass) NameAfter(at ast.Node, v *types.Var, kind string) string {
	owner := Lower(strings.TrimLeft(p.Owner(at).Name(), "_"))
	// Many types have a String or an Encode, so such a name says little by itself.
	if fn, ok := p.Owner(at).(*types.Func); ok && fn.Signature().Recv() != nil && owner == strings.ToLower(owner) {
		receiver := flow.TypeName(fn.Signature().Recv().Type())
		owner = Lower(receiver[strings.LastIndexByte(receiver, '.')+1:]) + Upper(owner)
	}
	if v == nil || len(v.Name()) < 5 || strings.EqualFold(v.Name(), kind) {
		return p.GlobalName(Lower(owner + kind))
	}
	if strings.HasSuffix(v.Name(), kind) {
		return p.GlobalName(Lower(owner + Upper(v.Name())))
	}
	return p.GlobalName(Lower(v.Name())+kind, Lower(owner+Upper(v.Name())+kind))
}

// Upper returns name with a capital.
func Upper(name string) string {
	r, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(string(r)) + name[size:]
}

// Lower returns name as an unexported one: "URLPath" becomes "urlPath".
func Lower(name string) string {
	runes := []rune(name)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}

// Helper is Draft.Helper for text as Expand takes it, in which NAME stands
// for the helper's name. Fixes that ask for the same name must mean the same thing.
func (p Pass) Helper(d *rule.Draft, wanted, text string) string {
	return d.Helper(wanted, func(name string, qualify func(importPath, member string) string) string {
		return expand(strings.ReplaceAll(text, "NAME", name), qualify, func(builtin string) {
			if p.Pkg.Scope().Lookup(builtin) != nil {
				d.Refuse("the code redefines %s", builtin)
			}
		})
	})
}

// Declare adds package-level declarations above the one that holds at; see Expand.
func (p Pass) Declare(d *rule.Draft, at ast.Node, text string) {
	decl := p.Top(at)
	d.Declare(decl, p.Expand(d, decl, text))
}

var placeholder = regexp.MustCompile("\uE000([a-z0-9/]*)\\.(\\w+)")

// Std stands for a member of a standard package, such as "io.Reader" or
// "compress/gzip.Writer", in text that goes through Expand.
func Std(name string) string { return "\uE000" + name }

// Code turns each @path.Member of a template into Std("path.Member"), and each
// @.name into a built-in name. It is for the rule's own text, never the user's.
func Code(template string) string { return strings.ReplaceAll(template, "@", "\uE000") }

// Expand writes out the members and built-in names that Std and Code stand for,
// as they must be spelled just before at.
func (p Pass) Expand(d *rule.Draft, at ast.Node, text string) string {
	qualify := func(importPath, member string) string { return d.QualifyAt(at, importPath, member) }
	return expand(text, qualify, func(builtin string) {
		if p.Lookup(at.Pos(), builtin) != types.Universe.Lookup(builtin) {
			d.Refuse("the code redefines %s", builtin)
		}
	})
}

func expand(text string, qualify func(importPath, member string) string, check func(builtin string)) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		m := placeholder.FindStringSubmatch(found)
		if m[1] != "" {
			return qualify(m[1], m[2])
		}
		check(m[2])
		return m[2]
	})
}

// GuardStartUp holds a fix to account for giving the function around at a new
// package variable with an initialiser.
func (p Pass) GuardStartUp(d *rule.Draft, at ast.Node) {
	if owner := p.Owner(at); p.Flow.RunsEarly(owner) {
		d.Refuse("a package variable's initialiser may call %s through an interface, before a new variable is set", owner.Name())
	}
	p.GuardOrder(d, at)
}

// GuardOrder is GuardStartUp for a variable whose zero value is ready to use.
func (p Pass) GuardOrder(d *rule.Draft, at ast.Node) {
	if owner := p.Owner(at); p.Flow.OrdersStartUp(owner) {
		d.Review("a package variable's initialiser uses %s and may now run later; check that no other initialiser needs it to run first", owner.Name())
	}
}

// A Value is something to compute once for the whole package.
type Value struct {
	Name    string
	Type    types.Type // a tuple for a value and an error
	From    ast.Node   // the code that it stands for
	Expr    string     // what computes it, as written at package level; or else
	Body    string     // statements that return it
	Light   bool       // cheap, and cannot panic, so it may be done at start-up
	NoPanic bool
}

// Once declares v, and returns the expression that gives it. The draft must
// have been started at the package-level declaration.
func (p Pass) Once(d *rule.Draft, v Value) string {
	at := p.around(v.From)
	owner := p.Owner(at)
	p.GuardOrder(d, at)
	// An initialiser may not mention the function that uses its variable, and
	// may not have run yet if start-up reaches that function through an interface.
	plainVar := !p.reaches(v.From, owner) && !p.Flow.RunsEarly(owner)
	if plainVar && v.Light {
		p.Declare(d, at, "var "+v.Name+" = "+v.Expr)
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
		p.Declare(d, at, "var "+v.Name+" = "+Std(helper)+"("+compute+")")
		return v.Name + "()"
	}
	if !v.Light && !v.NoPanic {
		d.Review("check that the work cannot panic: after a panic, later calls would get a zero value")
	}
	state := p.GlobalName(v.Name + "State")
	fields, held := "value "+value, state+".value"
	if fails {
		fields, held = fields+"\nerr "+d.Type(tuple.At(1).Type()), held+", "+state+".err"
	}
	if v.Expr == "" {
		v.Expr = compute + "()"
	}
	p.Declare(d, at, "var "+state+" struct {\nonce "+Std("sync.Once")+"\n"+fields+"\n}\n\n"+
		"func "+v.Name+"() "+results+" {\n"+state+".once.Do(func() {\n"+held+" = "+v.Expr+"\n})\nreturn "+held+"\n}")
	return v.Name + "()"
}

// reaches reports whether the code in span, with the local constants that it uses, refers to owner.
func (p Pass) reaches(span ast.Node, owner types.Object) bool {
	return slices.ContainsFunc(p.identsIn(span), func(id *ast.Ident) bool {
		if init, _ := p.soleValue(p.TypesInfo.Uses[id]); init != nil && !flow.Within(init, span) && p.local(p.TypesInfo.Uses[id]) {
			return p.reaches(init, owner)
		}
		return p.Flow.Reach(id)[owner]
	})
}

// Substitute puts a package-level name in the place of e. If e only declares a
// variable that keeps its value, the name takes over from that variable too.
func (p Pass) Substitute(d *rule.Draft, e ast.Expr, name string) {
	v, stmt := p.Declares(e)
	if v == nil || strings.HasSuffix(name, ")") || len(p.Flow.Targets(e)) != 1 || p.Flow.Reassigned(v) || p.Commented(stmt) {
		d.Replace(e, name)
		return
	}
	d.Delete(stmt)
	for _, id := range p.Flow.Uses(v) {
		d.Replace(id, name)
	}
}

// OutOfLoop returns a fix that builds the pointer that e declares on the first
// turn of a loop only. It is nil unless every turn would build an equal one.
func (p Pass) OutOfLoop(e ast.Expr, summary string) *rule.Draft {
	v, stmt := p.Declares(e)
	if v == nil || len(p.Flow.Targets(e)) != 1 || !p.Flow.Repeatable(e) || p.Flow.FateOfVar(v) != 0 {
		return nil
	}
	loop := p.Outermost(e, func(loop ast.Stmt) bool {
		for _, input := range p.Flow.Free(e) {
			if flow.DeclaredIn(input, loop) || !p.Flow.Fixed(input) {
				return false
			}
		}
		return p.CanRaise(v, loop)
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
func (p Pass) CanRaise(v *types.Var, loop ast.Stmt) bool {
	return p.Lookup(loop.Pos(), v.Name()) == nil &&
		!Any(p.Flow.Parent(p.Line(loop)), func(id *ast.Ident) bool { return id.Name == v.Name() && p.TypesInfo.ObjectOf(id) != v })
}
