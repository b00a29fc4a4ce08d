package charclass

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A kind says what a search asks. Besides these two, it may be the name of a
// function of package strings that goes through a whole text, such as "IndexAny".
type kind string

const (
	member   kind = "member"   // is the character in the set?
	position kind = "position" // where in the set is it?
)

func (k kind) isWhole() bool { return k != member && k != position }

// A search is one place that looks for a character in a set.
type search struct {
	*rule.Pass
	kind kind
	// node is the call or the loop. whole is what gives way to the table: for a member, with its comparison.
	node, whole ast.Node
	negated     bool
	set, char   ast.Expr
	// byRune says that the set's runes are searched, not its bytes. char may still be a byte.
	byRune bool
	// asText says that the character is given as a string, which differs from a rune only in an odd set.
	asText bool
	// cut is the text if that is x[i:i+1], and then char is too.
	cut *ast.SliceExpr
	// found holds the statements that a loop runs for a match.
	found *ast.IfStmt
}

func findSearches(p *rule.Pass) (searches []*search) {
	add := func(s *search) {
		if s != nil && !p.IsConstant(s.char) && !p.RunsOnce(s.node) {
			searches = append(searches, s)
		}
	}
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		add(readCall(p, call))
	}
	for loop := range analysis.InFuncs[*ast.RangeStmt](p.Package) {
		add(readLoop(p, loop))
	}
	for loop := range analysis.InFuncs[*ast.ForStmt](p.Package) {
		add(readLoop(p, loop))
	}
	return searches
}

func readCall(p *rule.Pass, call *ast.CallExpr) *search {
	pkg, name, _ := strings.Cut(p.Called(call), ".")
	if !slices.Contains([]string{"strings", "bytes", "slices"}, pkg) || len(call.Args) != 2 {
		return nil
	}
	s := &search{Pass: p, kind: member, node: call, whole: call, set: ast.Unparen(call.Args[0]), char: ast.Unparen(call.Args[1])}
	switch {
	case pkg == "slices" && p.IsSliceOf(s.set, types.String):
		if name != "Contains" || !s.readTexts() {
			return nil
		}
	case pkg == "slices":
		s.byRune = p.IsSliceOf(s.set, types.Rune)
		if name != "Contains" && name != "Index" || !s.byRune && !p.IsSliceOf(s.set, types.Byte) {
			return nil
		}
	case name == "IndexByte":
	case name == "ContainsRune", name == "IndexRune":
		s.byRune = true
	case name == "Contains", name == "Index":
		if !s.readText(s.char) {
			return nil
		}
	case !s.readAny(pkg, name):
		return nil
	}
	if strings.HasPrefix(name, "Index") && s.kind == member && !s.readComparison() {
		s.kind = position
	}
	if s.kind == position && strings.HasSuffix(name, "Any") && s.set != ast.Unparen(call.Args[0]) {
		return nil // the position is in the one character
	}
	s.narrow()
	return s
}

// readAny reads the functions that take a set last. Either of their arguments may be a single character.
func (s *search) readAny(pkg, name string) bool {
	text, chars := s.set, s.char
	if name == "ContainsAny" || name == "IndexAny" {
		if !s.readText(chars) {
			s.set = chars
		}
		if s.set == text || s.readText(text) {
			s.byRune = true
			return s.asText || s.cut != nil
		}
	}
	// The library has quick ways for one character, and a table gains little on two or three.
	const fewest = 4
	if value, known := s.KnownString(chars); known && len(value) < fewest {
		return false
	}
	s.kind, s.set, s.char, s.byRune = kind(name), chars, text, true
	return pkg == "strings" && wholeHelpers[s.kind] != ""
}

// readTexts reads a search for string(c) in a fixed list of strings, each of one ASCII character.
func (s *search) readTexts() bool {
	set, fixed := fixedSet(s.Pass, s.set)
	return fixed && set.isASCII() && s.readText(s.char) && s.asText
}

// readText reads a string of one character: string(c), []byte{c} or x[i:i+1].
func (s *search) readText(e ast.Expr) bool {
	if cut, ok := e.(*ast.SliceExpr); ok {
		next, ok := cut.High.(*ast.BinaryExpr)
		if !ok || next.Op != token.ADD || !s.HasValue(next.Y, "1") {
			return false
		}
		s.char, s.cut = cut, cut
		return s.Same(next.X, cut.Low) && s.Pure(next.X)
	}
	if from := s.Converted(e); from != nil && s.IsBasic(e, types.IsString) {
		if s.IsBasic(from, types.IsInteger) {
			s.char, s.byRune, s.asText = from, true, true
			return s.IsExactly(from, types.Byte) || s.IsExactly(from, types.Rune)
		}
		e = from
	}
	lit, ok := e.(*ast.CompositeLit)
	if !ok || len(lit.Elts) != 1 || !s.IsSliceOf(lit, types.Byte) {
		return false
	}
	s.char = lit.Elts[0]
	return !analysis.Is[*ast.KeyValueExpr](s.char)
}

// readComparison takes in a test of an index against -1 or 0 that only asks whether there is one.
func (s *search) readComparison() bool {
	test, ok := s.Parent(s.node).(*ast.BinaryExpr)
	if !ok || s.Value(test.Y) == nil {
		return false
	}
	switch test.Op.String() + s.Value(test.Y).ExactString() {
	case ">=0", ">-1", "!=-1":
	case "<0", "<=-1", "==-1":
		s.negated = true
	default:
		return false
	}
	s.whole = test
	return true
}

// narrow looks through rune(c), where c is a byte.
func (s *search) narrow() {
	if from := s.Converted(s.char); s.byRune && from != nil && !s.kind.isWhole() && s.IsExactly(from, types.Byte) {
		s.char = from
	}
}

// readLoop reads a loop over a set whose body is just: if element == c { ...; return or break }.
func readLoop(p *rule.Pass, loop ast.Stmt) *search {
	body := analysis.Body(loop)
	if len(body.List) != 1 || !p.InList(loop) || p.Labelled(loop) != loop {
		return nil
	}
	found, ok := body.List[0].(*ast.IfStmt)
	if !ok || found.Init != nil || found.Else != nil {
		return nil
	}
	test, ok := ast.Unparen(found.Cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL || !endsSearch(p, loop, found.Body) {
		return nil
	}
	for _, pair := range [][2]ast.Expr{{test.X, test.Y}, {test.Y, test.X}} {
		element, char := ast.Unparen(pair[0]), ast.Unparen(pair[1])
		set := setOf(p, loop, element)
		isChar := p.IsExactly(element, types.Byte) || p.IsExactly(element, types.Rune)
		if set == nil || !isChar || usesOwn(p, loop, char) || usesOwn(p, loop, found.Body) {
			continue
		}
		// With an empty set the character was never looked at.
		if p.Settled(char) && !p.MayPanic(char) {
			s := &search{Pass: p, kind: member, node: loop, whole: loop, set: set, char: char, byRune: p.IsExactly(element, types.Rune), found: found}
			s.narrow()
			return s
		}
	}
	return nil
}

// endsSearch reports whether a block leaves the loop at its end, and nowhere else goes on with it.
func endsSearch(p *rule.Pass, loop ast.Stmt, block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	last := block.List[len(block.List)-1]
	early := slices.ContainsFunc(block.List[:len(block.List)-1], func(stmt ast.Stmt) bool {
		return p.Exits(stmt, loop)&(analysis.Breaks|analysis.Continues) != 0
	})
	return !early && p.Leaves(block) && p.Exits(last, loop)&analysis.Continues == 0
}

// setOf returns what a loop goes through, if element is the one of the current round.
func setOf(p *rule.Pass, loop ast.Stmt, element ast.Expr) ast.Expr {
	ranged, isRange := loop.(*ast.RangeStmt)
	if isRange && ranged.Tok == token.DEFINE && ranged.Value != nil && p.Var(element) == p.Var(ranged.Value) {
		if p.IsBasic(ranged.X, types.IsString) || analysis.Is[*types.Slice](p.Under(ranged.X)) || isNamedArray(p, ranged.X) {
			return ast.Unparen(ranged.X)
		}
	}
	index, ok := element.(*ast.IndexExpr)
	if !ok {
		return nil
	}
	if over, i := p.Walks(loop); i != nil && i == p.Var(index.Index) && p.Same(over, index.X) {
		return over
	}
	c := p.CounterOf(loop)
	whole := c.CountsUp() && p.HasValue(c.From, "0") && p.Same(p.Measured(c.To), index.X)
	if whole && c.Var == p.Var(index.Index) && p.IsBasic(index.X, types.IsString) {
		return ast.Unparen(index.X)
	}
	return nil
}

// usesOwn reports whether n mentions a variable of the loop's header.
func usesOwn(p *rule.Pass, loop ast.Stmt, n ast.Node) bool {
	return slices.ContainsFunc(p.Free(n), func(v *types.Var) bool { return analysis.DeclaredIn(v, loop) })
}

// replaced returns the code that goes, and takes its mentions of the set along.
func (s *search) replaced() ast.Node {
	if s.found != nil {
		return analysis.Span{From: s.node.Pos(), To: s.found.Body.Lbrace}
	}
	return s.set
}

func (s *search) cost() rule.Cost {
	if s.found != nil {
		return s.Cost(s.replaced())
	}
	// The search itself is in assembly, which a profile shows without the function that jumped to it.
	return s.Cost(s.node, append(s.ProfileNames(s.node.(*ast.CallExpr)), "internal/bytealg.Index", "indexbytebody", "runtime.intstring")...)
}

// steadyLoop returns the outermost loop around the search in which the set is one unchanging string, or nil.
func (s *search) steadyLoop() ast.Stmt {
	if !s.IsExactly(s.set, types.String) || !s.IsPlace(s.set) || !s.readsInput() {
		return nil
	}
	return s.Outermost(s.node, func(loop ast.Stmt) bool {
		inside := slices.ContainsFunc(s.Free(s.set), func(v *types.Var) bool { return analysis.DeclaredIn(v, loop) })
		steady := !s.SetsAny(s.set, loop.Pos(), loop.End()) && !s.MayAffect(loop, s.set)
		return !inside && steady && s.InList(loop)
	})
}

// readsInput reports whether the character is one of a text. Otherwise the "set" is more likely the text itself.
func (s *search) readsInput() bool {
	if s.kind.isWhole() {
		return false
	}
	if s.cut != nil {
		return true
	}
	if element, ok := s.Source(s.char).(*ast.IndexExpr); ok {
		return !s.Constant(element.X)
	}
	v := s.Var(s.char)
	if v == nil || s.Def(v) == nil {
		return false
	}
	loop, ok := s.Parent(s.Def(v)).(*ast.RangeStmt)
	return ok && !s.Constant(loop.X)
}

// isHeld reports whether the set belongs to a method's receiver, and the character comes from its caller.
func (s *search) isHeld() bool {
	set := s.set
	if from := s.Converted(set); from != nil {
		set = from
	}
	root, _ := s.Root(set)
	char := s.Var(s.char)
	held := root != nil && root.Kind() == types.RecvVar
	return held && !s.kind.isWhole() && char != nil && char.Kind() == types.ParamVar
}
