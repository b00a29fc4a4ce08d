package costlycomparator

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// A writer makes the edit of one sort.
type writer struct {
	*sorting
	d       *rule.Draft
	root    *frame
	helpers map[*frame]*lift.Function
}

// fix sorts a copy in which each element has its keys beside it, and puts the elements back in that order.
func (s *sorting) fix(root *frame) *rule.Draft {
	d := s.Draft(s.call, "work out each element's keys once; the same sort gets the same answers, so the order is identical")
	w := &writer{s, d, root, map[*frame]*lift.Function{}}
	w.grade()
	w.reshapeHelpers()
	decl, named := s.compare.(*ast.FuncDecl)
	switch {
	case s.collects:
		w.collectFirst()
	case named:
		d.Replace(s.call, w.addFunction(decl, w.Text(w.slice)))
	default:
		w.sortHere()
	}
	return d
}

// collectFirst puts an iterator's elements in a slice above the statement, as the call did, and sorts them there.
func (w *writer) collectFirst() {
	host := w.Host(w.call)
	// A variable that has the wanted name already needs no second one.
	name := "sorted"
	v, declaration := w.Declares(w.call)
	takesName := declaration == host && v.Name() == name && w.Lookup(host.Pos(), name) == nil
	if !takesName {
		name = w.LocalName(host, name)
	}
	text := name + " := " + w.d.QualifyAt(host, "slices", "Collect") + "(" + w.Text(w.slice) + ")\n"
	if decl, named := w.compare.(*ast.FuncDecl); named {
		text += w.addFunction(decl, name)
	} else {
		text += w.keyedSort(host, name, false)
	}
	w.d.MovesFrames(w.call)
	if takesName {
		w.d.Replace(host, text)
		return
	}
	w.d.AddAbove(host, text)
	w.d.Replace(w.call, name)
}

func (w *writer) grade() {
	for _, k := range w.root.keys {
		if call, ok := k.origin.(*ast.CallExpr); ok && w.root.callsParameter(call) {
			w.d.Review("%s is now called once for each element; check that no caller gives one that has an effect, or whose answer varies", w.Text(call.Fun))
			w.d.NeedGo("go1.20") // for a type in a generic function
		}
		if k.Formula.MayPanic && k.always {
			w.d.Prove("the keys are now worked out before anything moves; check that no caller goes on with a half-sorted slice after a panic")
		} else if k.Formula.MayPanic {
			w.d.Review("a key that only some comparisons needed is now worked out for every element; check that it cannot panic for any")
		}
		if !k.always && w.takesMemory(k) {
			w.d.Review("a key that only some comparisons needed is now held for every element; check that there is memory for that")
		}
		if w.Disturbs(analysis.Body(w.compare), k.Formula.Reads) == analysis.Unclear {
			w.d.Review("the comparison calls code that cannot be seen into; check that it leaves alone what the keys read")
		}
	}
	for _, call := range w.fetches {
		if !analysis.WithinAny(call, w.root.keyExprs()) {
			w.d.Refuse("the comparison uses an index for more than its element")
		}
	}
	if slices.ContainsFunc(w.root.keyExprs(), func(e ast.Expr) bool { return w.Effects(e)&analysis.Varies != 0 }) {
		w.d.Review("a key goes through a map, and now does so only once; check that the map's order does not matter to it")
	}
	if !w.Computes(analysis.Body(w.compare)) {
		w.d.Review("the slice now stays as it is until the sort ends; check that nothing that the comparison calls looks at it")
	}
}

// takesMemory reports whether a key may be a new string or slice, and the element only refer to what it is made from.
// Many elements may share that, so their keys together can be far larger than the input.
func (w *writer) takesMemory(k *key) bool {
	_, isCall := k.origin.(*ast.CallExpr)
	return isCall && slices.ContainsFunc(k.Formula.Results(), analysis.HoldsPointers)
}

// sortHere replaces the sort's statement, for a comparison that is a literal.
func (w *writer) sortHere() {
	stmt := w.Parent(w.call)
	if v := w.Var(w.call.Args[1]); v != nil {
		list, i := w.Siblings(stmt)
		declaration := w.Declaration(w.Def(v))
		if i == 0 || list[i-1] != declaration || len(w.Uses(v)) > 1 {
			w.d.Refuse("the comparison is not declared just above the sort, for it alone")
			return
		}
		w.d.Delete(declaration)
	}
	w.d.Replace(stmt, w.keyedSort(stmt, w.Operand(w.slice), false))
}

// addFunction adds a function that sorts, below a comparison that has a name, and returns its call for a slice.
func (w *writer) addFunction(decl *ast.FuncDecl, sorted string) string {
	defer w.d.Move(w.d.Move(decl))
	name, original, header := "", "", "func "
	call := ""
	if w.receiver != nil {
		header = w.TextRange(decl.Pos(), decl.Name.Pos())
		call = w.Operand(w.receiver) + "."
	}
	start := decl.Body.List[0]
	var slice, params, args string
	if w.byIndex {
		name, original, slice = w.GlobalName("sortByKeys"), "sorts the elements by Less", w.Operand(w.slice)
		if w.reversed {
			original += ", in reverse"
		}
	} else {
		name, original = w.GlobalName("sortBy"+rule.Upper(strings.TrimPrefix(decl.Name.Name, "by"))), "sorts the elements by "+decl.Name.Name
		slice, args = w.LocalName(start, "items"), sorted
		params = slice + " []" + w.d.Type(w.sides[0].Type())
	}
	if !w.keepsComparison() {
		original = "sorts the elements"
	}
	text := fmt.Sprintf("// %s %s, and works out each one's keys only once.\n%s%[1]s(%[4]s) {\n%[5]s\n}",
		name, original, header, params, w.keyedSort(start, slice, true))
	call += name + "(" + args + ")"
	if w.keepsComparison() {
		w.d.InsertAfter(decl, "\n\n"+text)
		return call
	}
	for _, unused := range append(w.usual, decl) {
		w.d.Retire(unused)
	}
	w.d.InsertAfter(decl, text)
	return call
}

// keepsComparison reports whether anything but this sort may need a comparison that has a name.
func (w *writer) keepsComparison() bool {
	decl, named := w.compare.(*ast.FuncDecl)
	if !named {
		return false
	}
	if !w.byIndex {
		return decl.Doc != nil || lift.HasOtherCallers(w.Pass, decl, 1)
	}
	// The methods are reached through the type, so the sort and their receivers must be its only mentions.
	typ := analysis.NamedOf(w.TypeOf(w.receiver)).Obj()
	methods := append(slices.Clone(w.usual), decl)
	mentioned := slices.ContainsFunc(w.Uses(typ), func(id *ast.Ident) bool {
		return !analysis.Within(id, w.call) && !analysis.WithinAny(id, methods)
	})
	used := slices.ContainsFunc(methods, func(method *ast.FuncDecl) bool {
		return method.Doc != nil || len(w.Uses(w.TypesInfo.Defs[method.Name])) > 0
	})
	return mentioned || used || w.MentionedElsewhere(typ)
}

// reshapeHelpers makes the keys parameters of the functions that the comparison calls.
func (w *writer) reshapeHelpers() {
	frames := w.root.all()
	// A function's mode depends on whether its callers' old text stays, so callers come first.
	modes := map[*frame]lift.Mode{}
	calls, stays := map[*frame]int{}, map[*frame]bool{}
	for _, f := range slices.Backward(frames) {
		switch {
		case f == w.root && w.keepsComparison():
			modes[f] = lift.Copied
		case f == w.root, !stays[f] && !lift.HasOtherCallers(w.Pass, f.fn.(*ast.FuncDecl), calls[f]):
		case slices.ContainsFunc(f.keys, func(k *key) bool { return !k.always || len(k.Formula.Results()) > 1 }):
			modes[f] = lift.Copied // the other callers would pay for keys that they may not need
		default:
			modes[f] = lift.Wrapped
		}
		for _, c := range f.calls {
			calls[c.callee]++
			stays[c.callee] = stays[c.callee] || modes[f] == lift.Copied
		}
	}
	for _, f := range frames[:len(frames)-1] {
		var values []*lift.Value
		for _, k := range f.keys {
			k.Wanted = w.paramName(k)
			values = append(values, &k.Value)
		}
		fn := lift.Reshape(w.Pass, w.d, f.fn.(*ast.FuncDecl), modes[f], values, w.droppedArgs(f))
		w.callHelpers(f, fn.Body, func(k *key, _ ast.Node) []string { return k.Names })
		fn.Finish(w.d)
		w.helpers[f] = fn
	}
}

// keyName suggests a name for a key of either element.
func (w *writer) keyName(k *key) string {
	switch e := k.origin.(type) {
	case *ast.CallExpr:
		return lift.NameFor(w.Pass, e)
	case *ast.IndexExpr:
		names := w.Idents(e.X)
		return rule.Lower(names[len(names)-1].Name)
	}
	return "key"
}

func (w *writer) paramName(k *key) string {
	return w.keyName(k) + map[side]string{first: "A", second: "B"}[k.side]
}

func (w *writer) droppedArgs(f *frame) (dropped []ast.Node) {
	for _, c := range f.calls {
		dropped = append(dropped, w.helpers[c.callee].Dropped(c.call)...)
	}
	return dropped
}

// callHelpers makes a frame's calls pass the keys, as read writes them at a node.
func (w *writer) callHelpers(f *frame, rewrite *rule.Rewrite, read func(*key, ast.Node) []string) {
	for _, c := range f.calls {
		var args []string
		for _, k := range c.keys {
			args = append(args, read(k, c.call)...)
		}
		w.helpers[c.callee].Call(rewrite, c.call, args)
	}
}
