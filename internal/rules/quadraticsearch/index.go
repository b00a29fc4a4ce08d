package quadraticsearch

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// An index is the map that stands in for a search, and the fix that makes it.
type index struct {
	*search
	d       *rule.Draft
	name    string
	appends []*ast.AssignStmt
}

func (s *search) listText() string {
	if s.list.field == nil {
		return s.Operand(s.list.base)
	}
	return s.Operand(s.list.base) + "." + s.list.field.Name()
}

func (s *search) listType() types.Type {
	if s.list.field == nil {
		return s.TypeOf(s.list.base)
	}
	field, _, _ := types.LookupFieldOrMethod(s.TypeOf(s.list.base), true, s.Pkg, s.list.field.Name())
	return field.Type()
}

func (s *search) elemType() types.Type { return s.listType().Underlying().(*types.Slice).Elem() }

func (s *search) keyType() types.Type {
	if s.key == nil {
		return s.elemType()
	}
	return s.TypeOf(s.key)
}

// keyField returns the name of the field that is the key, or "".
func (s *search) keyField() string {
	if sel, ok := s.key.(*ast.SelectorExpr); ok && s.isElement(sel.X) && len(s.TypesInfo.Selections[sel].Index()) == 1 {
		return sel.Sel.Name
	}
	return ""
}

// wantedName is such as allowedSet, usersByID or namesIndex.
func (s *search) wantedName() string {
	name := s.listText()
	name = rule.Lower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "(*)"))
	switch {
	case s.answer == whether:
		return name + "Set"
	case s.keyField() == "id":
		return name + "ByID"
	case s.keyField() != "":
		return name + "By" + rule.Upper(s.keyField())
	}
	return name + "Index"
}

// indexFor builds the map just before a region, and keeps it up to date there.
func (s *search) indexFor(region ast.Stmt, names map[mapKey]string) *index {
	x := &index{search: s, d: s.Draft(region, "look the keys up in a map, built once; the same elements are found")}
	x.appends = analysis.Cached(s.Package, "appends to a list", s.placeIn(region), func() (appends []*ast.AssignStmt) {
		for _, e := range s.mentions(region) {
			if stmt := s.appended(e); stmt != nil {
				appends = append(appends, stmt)
			}
		}
		return appends
	})
	if !analysis.Is[*types.Slice](s.listType().Underlying()) {
		x.d.Refuse("the slice's type is a type parameter")
		return x
	}
	x.chooseName(region, names)
	x.checkKey(region)
	x.checkRegion(region)
	x.checkMemory()
	host, mayPanic := x.host(), s.MayPanic(s.list.base) || s.list.field != nil && analysis.Is[*types.Pointer](s.Under(s.list.base))
	switch {
	case x.startsEmpty(region):
		x.d.AddAbove(region, x.name+" := "+x.mapType()+"{}")
	case mayPanic && !x.readBefore(region) && host != nil && x.appends == nil:
		x.d.AddAbove(region, "var "+x.name+" "+x.mapType())
		x.d.AddAbove(host, fmt.Sprintf("if %s == nil {\n%[1]s = %s\n}", x.name, x.fill(host)))
	default:
		if mayPanic && !x.readBefore(region) {
			x.d.Prove("%s is now read before the loop, even if that does not run, so %s must not be nil", s.listText(), s.Text(s.list.base))
		}
		x.d.AddAbove(region, x.name+" := "+x.fill(region))
	}
	for _, stmt := range x.appends {
		x.follow(stmt)
	}
	x.lookUp(x.name)
	return x
}

// A mapKey tells the maps of a package apart. Searches with the same one make
// identical edits, so that they share a map.
type mapKey struct {
	region     ast.Stmt
	field      *types.Var // for a map that a struct keeps
	answer     answer
	hasHost    bool
	definition string
}

func (x *index) chooseName(region ast.Stmt, names map[mapKey]string) {
	v := x.elemName()
	key := mapKey{region, nil, x.answer, x.host() != nil, x.listText() + " " + v + " " + x.about(x.key, v) + " " + x.about(x.result, v)}
	switch {
	case names[key] != "":
	case x.appends != nil && x.answer == whether:
		names[key] = x.LocalName(region, "seen", x.wantedName())
	default:
		names[key] = x.LocalName(region, x.wantedName())
	}
	x.name = names[key]
}

func (x *index) elemName() string {
	if x.element.copy == nil || x.element.copy.Name() == "_" {
		return "v"
	}
	return x.element.copy.Name()
}

// indexForGood builds the map once for the whole package, for a list that never changes.
func (s *search) indexForGood(v *types.Var) *rule.Draft {
	x := &index{search: s, name: "index"}
	x.d = s.Draft(s.Top(s.at), "look the keys up in a map, built once; nothing changes %s", v.Name())
	if s.answer == whether {
		x.name = "set"
	}
	if s.Lookup(s.Top(s.at).Pos(), x.name) != nil {
		x.name = "byKey"
	}
	s.GuardStartUp(x.d, s.at)
	x.checkKey(s.Top(s.at))
	x.checkWanted()
	x.checkMemory()
	x.lookUp(s.Once(x.d, rule.Value{
		At: s.at, Name: s.GlobalName(s.wantedName()), Type: x.typeOfMap(), From: s.list.base, NoPanic: true,
		Body: x.name + " := " + x.fill(s.Top(s.at)) + "\nreturn " + x.name,
	}))
	return x.d
}

// host returns the statement above which the list can be read in the search's stead.
func (x *index) host() ast.Stmt {
	if x.walk != nil {
		return x.walk.loop
	}
	return x.Host(x.at.(ast.Expr))
}

func (x *index) typeOfMap() types.Type {
	held := map[answer]types.Type{whether: types.Typ[types.Bool], positions: types.NewSlice(types.Typ[types.Int])}[x.answer]
	if x.answer == value {
		held = x.TypeOf(x.at.(ast.Expr))
		if results, ok := held.(*types.Tuple); ok {
			held = results.At(0).Type()
		}
	} else if held == nil {
		held = types.Typ[types.Int]
	}
	return types.NewMap(x.keyType(), held)
}

// checkMemory weighs the map against the list that it is made from.
func (x *index) checkMemory() {
	m, elem := x.typeOfMap().(*types.Map), x.elemType()
	slot, size := x.MapSlot(m.Key(), m.Elem()), x.SizeOf(elem)
	if x.answer == positions {
		slot += x.SizeOf(types.Typ[types.Int]) // each key has a list of its own
	}
	if pointer, ok := elem.Underlying().(*types.Pointer); ok {
		size += x.SizeOf(pointer.Elem())
	}
	x.d.AddsPerElement(slot, size)
}

func (x *index) mapType() string { return x.d.Type(x.typeOfMap()) }

// lookUp replaces the search by a look into the map that source gives.
func (x *index) lookUp(source string) {
	text := source + "[" + x.Text(x.wanted) + "]"
	if x.walk != nil {
		x.rewriteLoop(x.d, text)
		return
	}
	call := x.at.(*ast.CallExpr)
	outer := x.Parent(call)
	if x.answer == start {
		x.skipAhead(call, text)
		return
	}
	if x.answer == ordinal {
		if text += " - 1"; !x.bindsLoosely(outer) {
			text = "(" + text + ")"
		}
	}
	switch results, several := x.TypeOf(call).(*types.Tuple); {
	case analysis.Is[*ast.ExprStmt](outer) || analysis.Is[*ast.GoStmt](outer) || analysis.Is[*ast.DeferStmt](outer):
		x.d.Refuse("the result is not used")
	case several && (len(x.Targets(call)) != 2 || results.At(1).Type() != types.Typ[types.Bool]):
		x.d.Refuse("the call's two results are not assigned")
	case !several && !types.Identical(x.TypeOf(call), x.typeOfMap().(*types.Map).Elem()):
		x.d.Refuse("the result has a type of its own")
	case x.Overtaken(call, x.wanted):
		x.d.Refuse("a later call in the statement may change what is looked for")
	}
	x.d.Replace(call, text)
	if fn := x.Callee(call); x.inner != nil && fn.Signature().Recv() == nil && len(x.Uses(fn)) == 1 && !x.MentionedElsewhere(fn) {
		x.d.Retire(x.Decl(fn))
	}
}

// skipAhead hands a helper the list from its first match on. With none, the helper walks it all, as before.
func (x *index) skipAhead(call *ast.CallExpr, first string) {
	x.d.Summarize("start each search at its first match, which a map gives")
	if !x.Quiet(x.wanted) || x.MayPanic(x.wanted) && x.MayPanic(x.list.base) {
		x.d.Refuse("what is looked for cannot be evaluated twice")
	}
	list := call.Args[slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) != x.wanted })]
	x.d.Replace(list, x.Operand(list)+"["+first+":]")
}

// bindsLoosely reports whether a difference needs no parentheses in outer.
func (x *index) bindsLoosely(outer ast.Node) bool {
	op, ok := outer.(*ast.BinaryExpr)
	if ok {
		return op.Op.Precedence() < token.SUB.Precedence()
	}
	return !analysis.Is[*ast.UnaryExpr](outer)
}
