package charclass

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

// A classifier is a function that maps one character to a number or a truth value, and depends on nothing else.
type classifier struct {
	*rule.Pass
	decl         *ast.FuncDecl
	char, result *types.Var
}

// fewestSteps is the work, in comparisons, from which a look in a table is quicker.
const fewestSteps = 5

// findClassifier reports a classifier, unless it holds one of the places that get a smaller edit.
func findClassifier(p *rule.Pass, decl *ast.FuncDecl, others []ast.Node) {
	c := readClassifier(p, decl)
	if c == nil || len(analysis.Between(others, decl)) > 0 {
		return
	}
	if c.steps(decl, map[*ast.FuncDecl]bool{}) < fewestSteps || c.fillsTable() {
		return
	}
	p.Found(rule.Site{
		Node: decl.Name, Costs: []rule.Cost{p.Cost(decl)}, Fixes: []*rule.Draft{c.fix()}, Doubtful: true,
		Title:  "working out the same answers for each character",
		Why:    "The function depends only on its character, and most text is made of the same 128.",
		Remedy: "Fill a table with its answers for ASCII once, and work them out only for other characters.",
	})
}

func readClassifier(p *rule.Pass, decl *ast.FuncDecl) *classifier {
	fn, _ := p.TypesInfo.Defs[decl.Name].(*types.Func)
	if fn == nil || p.Decl(fn) == nil || p.InTest(decl) {
		return nil
	}
	sig := fn.Signature()
	if sig.Recv() != nil || sig.TypeParams() != nil {
		return nil
	}
	if sig.Params().Len() != 1 || sig.Results().Len() != 1 {
		return nil
	}
	c := &classifier{p, decl, sig.Params().At(0), sig.Results().At(0)}
	if !c.takes("rune") && !c.takes("byte") || len(p.Uses(c.char)) == 0 {
		return nil
	}
	result, _ := c.result.Type().Underlying().(*types.Basic)
	if result == nil || result.Info()&(types.IsBoolean|types.IsInteger) == 0 {
		return nil
	}
	// The runtime calls the packages that it imports before their variables are set.
	if p.Pkg.Path() == "runtime" || strings.HasPrefix(p.Pkg.Path(), "internal/") {
		return nil
	}
	if p.Effects(decl) != 0 && c.trusting().Effects(decl) != 0 {
		return nil
	}
	return c
}

func (c *classifier) trusting() *analysis.Package {
	return analysis.Cached(c.Package, "trusting", nil, c.Trusting)
}

// takes goes by the type's name, since an int32 or a uint8 is more likely a number.
func (c *classifier) takes(name string) bool {
	return c.char.Type() == types.Universe.Lookup(name).Type()
}

// steps guesses the work of a function and of those that it calls, in comparisons.
func (c *classifier) steps(decl *ast.FuncDecl, seen map[*ast.FuncDecl]bool) (steps int) {
	seen[decl] = true
	for n := range ast.Preorder(decl.Body) {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			steps += fewestSteps
		case *ast.CaseClause:
			steps += (len(n.List) + 1) / 2 // the compiler halves the cases
		case *ast.BinaryExpr:
			if n.Op.Precedence() == token.EQL.Precedence() {
				steps++
			}
		case *ast.IndexExpr:
			if analysis.Is[*types.Map](c.Under(n.X)) {
				steps += fewestSteps
			}
		case *ast.CallExpr:
			steps += c.stepsOfCall(n, seen)
		}
	}
	return steps
}

func (c *classifier) stepsOfCall(call *ast.CallExpr, seen map[*ast.FuncDecl]bool) int {
	inner, name := c.CalledDecl(call), c.Called(call)
	switch {
	case inner != nil && seen[inner]:
		return 0
	case inner != nil:
		return c.steps(inner, seen)
	case name == "unicode.Is", name == "unicode.In", name == "unicode.IsOneOf", c.Costly(call):
		return fewestSteps
	case strings.HasPrefix(name, "unicode."):
		return 3 // it has a quick way for Latin-1
	}
	return 0
}

// fillsTable reports whether the function is one of a pair that has a table already: the one
// that a package variable is filled from, or the one that looks there first.
func (c *classifier) fillsTable() bool {
	isTable := func(obj types.Object) bool {
		return analysis.Global(obj) && analysis.Is[*types.Var](obj) && analysis.Is[*types.Array](obj.Type())
	}
	fills := slices.ContainsFunc(c.Owners(c.Uses(c.TypesInfo.Defs[c.decl.Name])), isTable)
	return fills || analysis.Any(c.decl, func(e *ast.IndexExpr) bool {
		return c.Var(e.X) != nil && isTable(c.Var(e.X)) && c.Var(e.Index) == c.char
	})
}

const asciiTable = `// TABLE holds what NAME gives for each KIND.
var TABLE = func() (table [SIZE]TYPE) {
	for c := range table {
		table[c] = SLOW(@.CHAR(c))
	}
	return table
}()`

// fix gives the body another name, and makes the function look in a table of its answers.
func (c *classifier) fix() *rule.Draft {
	decl, name := c.decl, rule.Lower(c.decl.Name.Name)
	d := c.Draft(decl, "look the character up in a table, which the same code fills at start-up")
	c.grade(d)
	table, slow := c.GlobalName(name+"Table"), c.GlobalName("compute"+rule.Upper(name))
	kind, size, char := "byte", "256", "byte"
	body := fmt.Sprintf("return %s[%s]", table, c.char.Name())
	if c.takes("rune") {
		kind, size, char = "ASCII character", "128", "rune"
		d.Move(decl.Body.List[0])
		body = fmt.Sprintf("if %s(%s) < 128 {\n%s\n}\nreturn %s(%[2]s)", d.Builtin("uint32"), c.char.Name(), body, slow)
		d.Move(decl)
	}
	fill := strings.NewReplacer("TABLE", table, "NAME", decl.Name.Name, "KIND", kind, "SIZE", size,
		"TYPE", d.Type(c.result.Type()), "SLOW", slow, "CHAR", char)
	d.Declare(decl, fill.Replace(rule.Code(asciiTable)))
	header := "func " + slow + c.TextRange(decl.Name.End(), decl.Body.Pos())
	d.Replace(analysis.Span{From: decl.Body.Lbrace, To: decl.Body.Lbrace + 1}, "{\n"+d.RuleCode(body)+"\n}\n\n"+header+"{")
	return d
}

func (c *classifier) grade(d *rule.Draft) {
	body := c.decl.Body
	c.GuardStartUp(d, body)
	d.DependOn(c.decl)
	if c.LeadsBack(body, c.TypesInfo.Defs[c.decl.Name]) {
		d.Refuse("the function calls itself, so it cannot fill its own table")
	}
	panics := func(_ types.Object, n ast.Node) bool { return c.HasCall(n, "panic") }
	if panics(nil, body) || c.Reaches(body, "a call of panic", panics) != nil {
		d.Refuse("the function panics for some characters")
	}
	if c.Effects(c.decl) != 0 {
		d.Review("the table is filled at start-up; check that no other package changes a variable that %s reads", c.decl.Name.Name)
	}
	// A loop that ends may still take very long for some characters.
	counts := func(_ types.Object, n ast.Node) bool {
		return analysis.Has[*ast.ForStmt](n) || analysis.Any(n, func(loop *ast.RangeStmt) bool { return c.IsBasic(loop.X, types.IsInteger) })
	}
	if c.AlwaysReturns(body) && !counts(nil, body) && c.Reaches(body, "a counted loop", counts) == nil {
		return
	}
	d.Prove("%s now runs at start-up for every character of the table; check that it returns for each", c.decl.Name.Name)
	if obj := c.Reaches(body, "what differs between starts", c.differsBetweenStarts); obj != nil {
		d.Review("that depends on %s, which may differ in another build or environment", obj.Name())
	}
}

// differsBetweenStarts reports whether one start of the program tells too little about a declaration.
func (c *classifier) differsBetweenStarts(obj types.Object, decl ast.Node) bool {
	if c.ByBuild(decl) != nil {
		return true
	}
	v, isVar := obj.(*types.Var)
	return isVar && (c.SetByLinker(v) || c.Effects(decl) != 0)
}
