package twin

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A function is what both kinds of builder have.
type function struct {
	*rule.Pass // of its own package
	decl       *ast.FuncDecl
	obj        *types.Func
	verb       string // that starts the twin's name
	returns    []*ast.ReturnStmt
	// built is the variable in which it builds its result, or nil.
	built *types.Var
	// allocations are the statements that get memory for the result, in source order.
	allocations []ast.Node
	// names holds the twin's names, exported and not, once they are chosen.
	names map[bool]string
}

func (fn *function) source() *function { return fn }

// functionOf returns nil for a function whose result may come about other than by a return.
func functionOf(p *rule.Pass, decl *ast.FuncDecl, verb string) *function {
	fn := &function{Pass: p, decl: decl, obj: p.TypesInfo.Defs[decl.Name].(*types.Func), verb: verb, names: map[bool]string{}}
	sig := fn.obj.Signature()
	if sig.Results().Len() == 0 || p.InTest(decl) || p.HasGoto(decl) {
		return nil
	}
	if sig.Params().Len() > 0 && sig.Params().At(0).Name() == "" {
		return nil // one more parameter could have no name either
	}
	// What is deferred may set a named result, or recover and so return a zero one.
	named := sig.Results().At(0).Name() != ""
	if analysis.Any(decl, func(stmt *ast.DeferStmt) bool { return named || p.Effects(stmt)&analysis.Unknown != 0 }) {
		return nil
	}
	for ret := range analysis.Inside[*ast.ReturnStmt](decl.Body) {
		if p.Func(ret) == decl {
			fn.returns = append(fn.returns, ret)
		}
	}
	return fn
}

func (fn *function) result() *types.Var { return fn.obj.Signature().Results().At(0) }

// allocates notes a statement that gets memory for the result.
func (fn *function) allocates(stmt ast.Node) {
	if !slices.Contains(fn.allocations, stmt) {
		fn.allocations = append(fn.allocations, stmt)
		slices.SortFunc(fn.allocations, func(a, b ast.Node) int { return int(a.Pos() - b.Pos()) })
	}
}

// staysInside reports whether the closures around a mention have all ended when the function returns.
func (fn *function) staysInside(id *ast.Ident) bool {
	for lit := analysis.Enclosing[*ast.FuncLit](fn, id); lit != nil; lit = analysis.Enclosing[*ast.FuncLit](fn, lit) {
		if fn.UsageOf(lit).Outlives() {
			return false
		}
	}
	return true
}

// isNeeded reports whether anything still calls the function by its own name.
func (f *family) isNeeded(fn *function) bool {
	if fn.MentionedElsewhere(fn.obj) {
		return true
	}
	// A method may be called through an interface, or by reflection.
	if fn.decl.Recv != nil && (fn.obj.Exported() || fn.InInterface(fn.obj.Name())) {
		return true
	}
	return slices.ContainsFunc(fn.Uses(fn.obj), func(id *ast.Ident) bool { return !f.converts(fn.CallOf(id)) })
}

// isExported reports whether another package will call the twin.
func (f *family) isExported(b builder) bool {
	return slices.ContainsFunc(f.sites, func(s site) bool {
		return s.place().callee == b && s.place().Package != b.source().Package
	})
}

// nameOf returns the name of b's twin.
func (f *family) nameOf(b builder) string {
	fn, exported := b.source(), f.isExported(b)
	if fn.names[exported] == "" {
		verb := fn.verb
		if exported {
			verb = rule.Upper(verb)
		}
		var wanted []string
		for _, noun := range fn.nouns() {
			wanted = append(wanted, verb+noun)
		}
		fn.names[exported] = fn.GlobalName(wanted...)
	}
	return fn.names[exported]
}

// makers are the verbs that the twin's own verb takes the place of.
var makers = strings.Fields("encode marshal serialize format render build make new get to pack collect list find string bytes dump")

// nouns lists words for what the function builds, the best first.
func (fn *function) nouns() (nouns []string) {
	name, sig := rule.Upper(fn.obj.Name()), fn.obj.Signature()
	for _, verb := range makers {
		rest, ok := strings.CutPrefix(name, rule.Upper(verb))
		switch {
		case !ok:
		case rest != "" && rest == rule.Upper(rest):
			nouns = append(nouns, rest)
		case rest == "" && sig.Params().Len() == 0 && sig.Recv() != nil:
			nouns = append(nouns, "To")
		case rest == "" && sig.Params().Len() > 0 && analysis.NamedOf(sig.Params().At(0).Type()) != nil:
			nouns = append(nouns, rule.Upper(analysis.NamedOf(sig.Params().At(0).Type()).Obj().Name()))
		}
	}
	nouns = append(nouns, name)
	if sig.Recv() != nil {
		nouns = append(nouns, rule.Upper(analysis.NamedOf(sig.Recv().Type()).Obj().Name())+name)
	}
	return nouns
}

// twinOf returns the function of a call, as it reads with the twin's name.
func (f *family) twinOf(p place) string {
	var name ast.Node
	for _, id := range p.UsesIn(p.callee.source().obj, p.call.Fun) {
		name = id // the last, since a receiver may call it too
	}
	return p.Spliced(p.call.Fun, map[ast.Node]string{name: f.nameOf(p.callee)})
}

// passFirst makes a call use the twin, with one more argument before the others.
func (f *family) passFirst(d *rule.Draft, p place, argument string) {
	names := p.UsesIn(p.callee.source().obj, p.call.Fun)
	d.Replace(names[len(names)-1], f.nameOf(p.callee))
	if len(p.call.Args) > 0 {
		argument += ", "
	}
	d.ReplaceRange(p.call.Lparen, p.call.Lparen+1, "("+argument)
}

// rename gives b's declaration the twin's name, and a first parameter. If the function
// is still needed, it is declared again above, with the body that wrap makes of a call of the twin.
func (f *family) rename(d *rule.Draft, b builder, param, doc string, wrap func(call func(first string) string) string) {
	fn, name := b.source(), f.nameOf(b)
	params := fn.decl.Type.Params
	if len(params.List) > 0 {
		param += ", "
	}
	d.ReplaceRange(params.Opening, params.Opening+1, "("+param)
	d.Replace(fn.decl.Name, name)
	if f.isExported(b) && !fn.IsInternal() {
		d.Review("%s joins the exported names of package %s; check that it may", name, fn.Pkg.Name())
	}
	if !f.isNeeded(fn) {
		fn.renameInDoc(d, name)
		return
	}
	if fn.countsFrames() {
		d.MovesFrames(fn.decl.Body)
	}
	head, callee := "func ", name
	if fn.decl.Recv != nil {
		field := fn.decl.Recv.List[0]
		receiver := fn.obj.Signature().Recv().Name()
		if receiver == "" || receiver == "_" {
			receiver = fn.LocalName(fn.decl.Body, "recv")
		}
		head, callee = "func ("+receiver+" "+fn.Text(field.Type)+") ", receiver+"."+name
	}
	body := wrap(func(first string) string { return callee + fn.forwarded(d, first) })
	head += fn.TextRange(fn.decl.Name.Pos(), fn.decl.Type.End())
	d.InsertBefore(fn.decl, d.RuleCode(head+" {\n"+body+"\n}")+"\n\n// "+name+" is "+fn.obj.Name()+", but "+doc+".\n")
}

// countsFrames reports whether the function is seen to lead to code that looks up the stack, or to a logger.
func (fn *function) countsFrames() bool {
	looks := func(_ types.Object, n ast.Node) bool {
		return analysis.Any(n, func(call *ast.CallExpr) bool {
			callee := fn.Callee(call)
			isForeign := callee != nil && callee.Pkg() != fn.Pkg && !fn.IsStandard(callee.Pkg())
			return isForeign || fn.CallIs(call, analysis.SeesCallers)
		})
	}
	return looks(nil, fn.decl) || fn.Reaches(fn.decl, "what may count frames", looks) != nil
}

func (fn *function) renameInDoc(d *rule.Draft, name string) {
	if fn.decl.Doc == nil {
		return
	}
	first, old := fn.decl.Doc.List[0], fn.obj.Name()+" "
	if strings.HasPrefix(first.Text, "// "+old+"returns ") {
		old, name = old+"returns ", name+" "+fn.verb+"s"
	}
	if strings.HasPrefix(first.Text, "// "+old) {
		from := first.Pos() + token.Pos(len("// "))
		d.ReplaceRange(from, from+token.Pos(len(old)), name+" ")
	}
}

// forwarded returns the type arguments and the arguments with which the function calls its twin.
func (fn *function) forwarded(d *rule.Draft, first string) string {
	sig, args, typeArgs := fn.obj.Signature(), []string{first}, []string(nil)
	for param := range sig.Params().Variables() {
		args = append(args, param.Name())
	}
	for param := range sig.TypeParams().TypeParams() {
		typeArgs = append(typeArgs, param.Obj().Name())
	}
	if slices.Contains(args, "_") || slices.Contains(typeArgs, "_") {
		d.Refuse("%s has a parameter with no name, which it could not pass on", fn.obj.Name())
	}
	text := "(" + strings.Join(args, ", ")
	if sig.Variadic() {
		text += "..."
	}
	if typeArgs != nil {
		text = "[" + strings.Join(typeArgs, ", ") + "]" + text
	}
	return text + ")"
}

// canBeParameter reports whether the variable that is built can be the twin's parameter instead, and returns its declaration.
func (fn *function) canBeParameter() (ast.Stmt, bool) {
	if fn.built == nil || fn.built.Kind() != types.LocalVar {
		return nil, false
	}
	stmt := fn.Declaration(fn.Def(fn.built))
	if stmt == nil || fn.Parent(stmt) != fn.decl.Body {
		return nil, false
	}
	// Its name must hide nothing from the code above it, and be hidden at no return.
	name := fn.built.Name()
	hidden := slices.ContainsFunc(fn.returns, func(ret *ast.ReturnStmt) bool {
		other := fn.Lookup(ret.Pos(), name)
		return other != nil && other != fn.built
	})
	return stmt, !hidden && fn.Lookup(stmt.Pos(), name) == nil
}
