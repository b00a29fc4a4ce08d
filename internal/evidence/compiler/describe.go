package compiler

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/pitstop/pitstop/internal/evidence/funcname"
)

// describe keeps the decisions that are about the user's own source, gives
// each its function, and puts it in plain words.
func describe(raw []Decision, read func(string) ([]byte, error), packageOf packageLookup) []Decision {
	slices.SortStableFunc(raw, byPosition)
	type identity struct {
		site
		kind Kind
	}
	var kept []Decision
	seen := map[identity]bool{}
	var src *source
	var names funcname.Names
	for _, d := range raw {
		pkg := packageOf(d.File)
		if pkg == nil || isInternal(d) {
			continue
		}
		if src == nil || src.path != d.File {
			src, names = parseSource(d.File, read), nil
		}
		at, ok := src.at(d.Line, d.Column)
		if !ok || isWrapper(d, at.Node()) {
			continue
		}
		if names == nil {
			names = funcname.All(at.Inspector().Root())
		}
		d.Pkg, d.Func, d.About = pkg.ImportPath, names.At(at), Tidy(d.About)
		if id := (identity{site{d.File, d.About, d.Line, d.Column}, d.Kind}); !seen[id] {
			seen[id] = true
			kept = append(kept, src.inWords(d, at))
		}
	}
	return kept
}

var (
	madeUp  = regexp.MustCompile(`\.(gowrap|deferwrap)\d+$|-range\d+$|^\.autotmp_|^\.dict|^#|^~`)
	literal = regexp.MustCompile(`^(-?\d[\w.+-]*|"(?:[^"\\]|\\.)*"|true|false)$`)
)

// isInternal reports whether a decision is about something that the user did
// not write, or that costs nothing: a constant in an interface is not allocated.
func isInternal(d Decision) bool {
	switch d.Kind {
	case Escape:
		// What an inlined call returns has no name, but is allocated all the same.
		if strings.HasPrefix(d.About, "~") {
			return false
		}
		return literal.MatchString(d.About) || madeUp.MatchString(d.About)
	case NoEscape:
		return literal.MatchString(d.About) || madeUp.MatchString(d.About) || d.About == "... argument"
	case Intrinsic:
		return d.About == "KeepAlive" // b.Loop adds these
	}
	return madeUp.MatchString(d.About)
}

// isWrapper reports whether a decision is in the stub that the compiler writes
// for each instance of a generic function. It all stands at the declaration.
func isWrapper(d Decision, at ast.Node) bool {
	if d.Kind == CanInline || d.Kind == NoInline {
		_, isCall := at.(*ast.CallExpr)
		return !isCall && isInstanceStub(d.About)
	}
	_, atDecl := at.(*ast.FuncDecl)
	return atDecl
}

// Tidy writes a name or an expression as the user would, at a readable length.
func Tidy(s string) string {
	const most = 60
	if s = strings.ReplaceAll(s, "go.shape.", ""); len(s) > most {
		return strings.ToValidUTF8(s[:most], "") + "..."
	}
	return s
}

// A source is one parsed file. It has no types, which would cost a second compilation.
type source struct {
	path string
	file *token.File
	root inspector.Cursor
	vars map[string]bool // every name that it declares as a variable, parameter or field
}

func parseSource(path string, read func(string) ([]byte, error)) *source {
	s := &source{path: path, vars: map[string]bool{}}
	data, err := read(path)
	if err != nil {
		return s
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, data, parser.SkipObjectResolution)
	if err != nil {
		return s
	}
	s.file, s.root = fset.File(file.Pos()), inspector.New([]*ast.File{file}).Root()
	for c := range s.root.Preorder((*ast.Ident)(nil)) {
		id, declares := c.Node().(*ast.Ident), false
		switch parent := c.Parent().Node().(type) {
		case *ast.Field:
			declares = slices.Contains(parent.Names, id)
		case *ast.ValueSpec:
			declares = slices.Contains(parent.Names, id)
		case *ast.AssignStmt:
			declares = slices.Contains(parent.Lhs, ast.Expr(id))
		case *ast.RangeStmt:
			declares = parent.X != id
		}
		s.vars[id.Name] = s.vars[id.Name] || declares
	}
	return s
}

// at returns the innermost node at a position. A function's name, or the
// bracket before its receiver, stands for the declaration.
func (s *source) at(line, column int) (inspector.Cursor, bool) {
	if s.file == nil || line < 1 || line > s.file.LineCount() {
		return inspector.Cursor{}, false
	}
	pos := s.file.LineStart(line) + token.Pos(column-1)
	c, ok := s.root.FindByPos(pos, pos+1)
	if !ok {
		return c, false
	}
	for up := range c.Enclosing((*ast.FuncDecl)(nil)) {
		if decl := up.Node().(*ast.FuncDecl); pos == decl.Name.Pos() || decl.Recv != nil && pos == decl.Recv.Opening {
			return up, true
		}
	}
	return c, true
}

// inWords replaces the raw material in d.Detail with a sentence.
func (s *source) inWords(d Decision, at inspector.Cursor) Decision {
	switch d.Kind {
	case Escape:
		d.Detail = escapeInWords(d, at.Node()) + s.because(d)
	case Leak:
		d.Detail = "what " + d.About + " points to escapes in every caller" + s.because(d)
	case NoEscape:
		d.Detail = d.About + " does not escape"
	case CanInline:
		d.Detail = d.About + " can be inlined: " + inliningReason(d)
	case NoInline:
		d.Detail = d.About + " cannot be inlined: " + inliningReason(d)
	case Inline:
		d.Detail = "the call to " + d.About + " is inlined"
	case Devirtualized:
		d.Detail = fmt.Sprintf("%s is called directly, since its type is known to be %s", d.About, Tidy(d.Detail))
	case Intrinsic:
		d.Detail = d.About + " is an intrinsic: it becomes machine instructions, not a call"
	case BoundsCheck:
		if e, ok := at.Node().(ast.Expr); ok {
			d.About = Tidy(types.ExprString(e))
		}
		d.Detail = "a bounds check stays in " + cmp.Or(d.About, "the code of this statement")
	}
	return d
}
