// Package regexpforsimplematch is the cause regexp-for-simple-match.
package regexpforsimplematch

import (
	"go/ast"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "regexp-for-simple-match",
	Area:   "A dear way to do it",
	Title:  "running a regexp where plain string code would do",
	Why:    "The regexp engine steps a general machine through every byte. This pattern needs only a search or one pass.",
	Remedy: "Use the strings or bytes package, or a short loop over the bytes.",
	Before: "var header = regexp.MustCompile(`^X-`)\n\nif header.MatchString(name) {",
	After:  `if strings.HasPrefix(name, "X-") {`,
	HoldsBack: []string{
		"A pattern that may need to back up, or that nests repeated groups, keeps its Regexp.",
		"So does one with line anchors, word boundaries other than those around a whole word, lazy repeats, Unicode classes, or case folding that reaches past ASCII, as that of k and s does.",
		"So does a replacement with $ in it, or a limit on the number of matches.",
		"Where the Regexp must stay, and starts with ^, MatchString and FindStringSubmatch get a quick way for ASCII text that matches without backing up. Any other text still goes to the Regexp.",
		"Where the Regexp must stay, and every match holds some text or one of a few characters, tune offers to look for that first.",
		"A pattern in a string variable, which the linker may set, or in a constant that another build declares differently, is no match.",
		"A Regexp that other packages can replace, or that is handed to unknown code, is for review.",
	},
}, find)

// A site is one use of a Regexp whose pattern is constant.
type site struct {
	*rule.Pass
	call    *ast.CallExpr
	method  string
	args    []ast.Expr // those of the method
	regexp  ast.Expr   // what the method is called on; nil for regexp.MatchString and its kin
	source  ast.Expr   // the pattern
	pattern string
	tree    *syntax.Regexp
}

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		s := siteOf(p, call)
		if s == nil || p.RunsOnce(call) {
			continue
		}
		d := p.Draft(call, "use plain string code that accepts just what %s does", quote(s.pattern))
		text, oneCall := s.plainCode(d)
		if oneCall {
			d.NeedResult(call)
		}
		text = s.keepMemory(d, text)
		if d.Refused() && (s.findGuard() || s.findQuickWay()) {
			continue
		}
		switch {
		case d.Refused() && !isSimple(s.tree):
			continue
		case d.Refused():
		case s.regexp == nil:
			p.Succeed(d, call, text)
			p.Release(d, s.source)
		default:
			d.Replace(call, text)
			s.retire(d)
		}
		p.Found(rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "regexp.(*Regexp).")}, Fixes: []*rule.Draft{d}, Doubtful: !oneCall})
	}
}

// findGuard reports a search that must stay but can often be spared, and says whether s is one.
func (s *site) findGuard() bool {
	d := s.guard()
	if d == nil || d.Refused() {
		return false
	}
	s.Found(rule.Site{
		Node: s.call, Costs: []rule.Cost{s.Cost(s.call, "regexp.(*Regexp).")}, Fixes: []*rule.Draft{d}, Doubtful: true,
		Title:  "running a regexp with no quick test before it",
		Why:    "The engine sets itself up for each text, even for one that lacks what every match must hold.",
		Remedy: "Look for that with strings.Contains first. It pays where many texts have no match.",
	})
	return true
}

// findQuickWay reports a match that plain code can do for most texts, and says whether s is one.
func (s *site) findQuickWay() bool {
	d := s.quickWay()
	if d == nil || d.Refused() {
		return false
	}
	s.Found(rule.Site{
		Node: s.call, Costs: []rule.Cost{s.Cost(s.call, "regexp.(*Regexp).")}, Fixes: []*rule.Draft{d}, Doubtful: true,
		Why:    "The regexp engine steps a general machine through every byte. Most texts that match this pattern do so in one pass.",
		Remedy: "Go through the text in plain code, and keep the Regexp for those that do not get through.",
	})
	return true
}

func siteOf(p *rule.Pass, call *ast.CallExpr) *site {
	s := &site{Pass: p, call: call}
	name := p.Called(call)
	if method, ok := strings.CutPrefix(name, "regexp.Regexp."); ok && searches(method) {
		s.method, s.args, s.regexp = method, call.Args, analysis.Operand(call, analysis.Receiver)
		s.source = s.patternOf(s.regexp)
	} else if (name == "regexp.MatchString" || name == "regexp.Match") && len(call.Args) == 2 {
		s.method, s.args, s.source = name[len("regexp."):], call.Args[1:], call.Args[0]
	}
	if s.source == nil || len(s.args) == 0 || analysis.Is[*types.Tuple](p.TypeOf(s.args[0])) {
		return nil
	}
	pattern, known := p.KnownString(s.source)
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if !known || err != nil {
		return nil
	}
	s.pattern, s.tree = pattern, withoutBoundaries(tree)
	return s
}

func searches(method string) bool {
	return method == "Split" || strings.HasPrefix(method, "Match") || strings.HasPrefix(method, "Find") || strings.HasPrefix(method, "Replace")
}

// patternOf returns the pattern that e was compiled from, or nil.
func (s *site) patternOf(e ast.Expr) ast.Expr {
	if v := s.Var(e); v != nil {
		if e, _ = s.Init(v); e == nil {
			e = s.setByInit(v)
		}
	} else if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		field := s.TypesInfo.Uses[sel.Sel]
		e = analysis.Cached(s.Package, "sole value", field, func() ast.Expr { return s.soleValue(field) })
	}
	if call, name := s.Call(e); name == "regexp.MustCompile" || name == "regexp.Compile" {
		return call.Args[0]
	}
	return nil
}

// setByInit returns what a package variable is given, if one statement of an init function does so and nothing else does.
func (s *site) setByInit(v *types.Var) ast.Expr {
	if !analysis.Global(v) || len(s.Setters(v)) != 1 {
		return nil
	}
	id := s.Setters(v)[0]
	decl, ok := s.Func(id).(*ast.FuncDecl)
	if !ok || decl.Name.Name != "init" || decl.Recv != nil {
		return nil
	}
	if s.Parent(s.Parent(id)) != decl.Body || !s.InEveryBuild(id.Pos()) || s.InTest(id) {
		return nil
	}
	if s.mayFindNil(v, decl, id) {
		return nil
	}
	return s.AssignedValue(id)
}

// mayFindNil reports whether init may return before it sets v, or another variable's initialiser may use v.
func (s *site) mayFindNil(v *types.Var, init *ast.FuncDecl, setter *ast.Ident) bool {
	if analysis.Any(init, func(ret *ast.ReturnStmt) bool { return ret.Pos() < setter.Pos() }) {
		return true
	}
	return slices.ContainsFunc(s.TypesInfo.InitOrder, func(other *types.Initializer) bool {
		return analysis.CallsAtOnce(other.Rhs) && s.ReachesUse(other.Rhs, v) != nil
	})
}

// checkHeld holds a fix to account for taking v to be the Regexp that was compiled.
func (s *site) checkHeld(d *rule.Draft, v *types.Var) {
	usage, replaced := s.UsageOfVar(v), s.Reassigned(v)
	if s.setByInit(v) != nil {
		usage, replaced = 0, s.MentionedElsewhere(v)
		for _, id := range s.Uses(v) {
			if !s.Assigned(id) {
				usage |= s.UsageOfMention(id)
			}
		}
	}
	switch {
	case usage&analysis.Changed != 0:
		d.Refuse("the Regexp is replaced or changed")
	case usage.Outlives() || replaced:
		d.Review("code out of sight can reach %s; check that none replaces it or calls Longest on it", v.Name())
	}
}

// soleValue returns what a field is set to, if one literal sets it and all else only searches with it.
func (s *site) soleValue(field types.Object) (value ast.Expr) {
	for _, id := range s.Uses(field) {
		outer := s.Parent(id)
		if pair, ok := outer.(*ast.KeyValueExpr); ok && value == nil {
			value = pair.Value
		} else if method, ok := s.Parent(outer).(*ast.SelectorExpr); !ok || !searches(method.Sel.Name) {
			return nil
		}
	}
	return value
}

// retire checks that the Regexp is still the one that was compiled, and takes
// it away if this was its only use.
func (s *site) retire(d *rule.Draft) {
	v := s.Var(s.regexp)
	if field, ok := ast.Unparen(s.regexp).(*ast.SelectorExpr); ok && v == nil {
		if held := s.TypesInfo.Uses[field.Sel]; held.Exported() || s.InOtherBuilds(held) {
			d.Review("check that %s always holds this pattern, also in tests and in values made elsewhere", field.Sel.Name)
		} else {
			d.Prove("check that %s always holds this pattern, also in tests and in zero values", field.Sel.Name)
		}
		if !s.Quiet(field) || s.Strands(field) {
			d.Refuse("%s must still be evaluated", s.Text(field.X))
		}
		return
	}
	if v == nil {
		s.Release(d, s.source)
		return
	}
	s.checkHeld(d, v)
	sole := len(s.Uses(v)) == 1
	if analysis.Global(v) {
		if sole && !s.MentionedElsewhere(v) {
			s.deleteGlobal(d, v)
		}
		return
	}
	stmt := s.Declaration(s.Def(v))
	if !sole || stmt == nil {
		d.Refuse("other code needs the local Regexp; move it to package level first")
		return
	}
	d.Delete(stmt)
	s.Release(d, s.source)
}

// deleteGlobal deletes a variable that stands alone in its declaration or in its line of a group.
func (s *site) deleteGlobal(d *rule.Draft, v *types.Var) {
	spec := s.Parent(s.Def(v)).(*ast.ValueSpec)
	var whole ast.Node = spec
	if decl := s.Parent(spec).(*ast.GenDecl); len(decl.Specs) == 1 {
		whole = decl
	}
	if len(spec.Names) == 1 && !s.Commented(whole) && !s.Generated(v.Pos()) {
		d.Delete(whole)
	}
}

// stem returns a word for what the pattern stands for, to build names from.
func (s *site) stem() string {
	name := s.Owner(s.call).Name()
	if s.regexp != nil {
		if v := s.Var(s.regexp); v != nil && len(v.Name()) > 3 {
			name = v.Name()
		}
	} else if v := s.Var(s.args[0]); v != nil && len(v.Name()) > 3 {
		name = v.Name()
	}
	for _, prefix := range []string{"regexp", "regex", "re", "rx"} {
		if short, ok := strings.CutPrefix(name, prefix); ok && short != "" && short != rule.Lower(short) {
			return short
		}
	}
	for _, suffix := range []string{"Pattern", "Regexp", "Regex", "Re", "RE", "Rx"} {
		if short, ok := strings.CutSuffix(name, suffix); ok && short != "" {
			return rule.Upper(short)
		}
	}
	return rule.Upper(name)
}

// keepMemory returns text with a result that shares memory no more than the Regexp's did.
func (s *site) keepMemory(d *rule.Draft, text string) string {
	switch {
	case d.Refused():
	case analysis.Is[*types.Slice](s.Under(s.call)):
		hasRoom := s.method == "Split" || strings.Contains(s.method, "All")
		if hasRoom && !s.isRanged() {
			d.ChangesCapacity(s.call)
		}
	case strings.HasPrefix(s.method, "Replace"):
		// A Regexp gives a new string of just the right size, even if nothing is replaced.
		return d.Copied(s.call, text)
	}
	return text
}
