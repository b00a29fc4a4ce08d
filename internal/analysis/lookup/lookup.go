// Package lookup finds the function that a name on the command line means.
package lookup

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/funcname"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Func is a function, method or closure of the user's.
type Func struct {
	Pkg  *gotool.Package
	Name string // as a profile names it, less the package
	File string // absolute
	// Line and Column are those of its func keyword.
	Line, Column, EndLine int
}

// InTest reports whether the function is in a test file.
func (f Func) InTest() bool { return strings.HasSuffix(f.File, "_test.go") }

// Find returns the one function of the named packages that name stands for. It
// takes a name as a profile has it, with or without package, star, brackets and
// type arguments, a method's name alone, or FILE:LINE. command is for the advice in errors.
func Find(v variant.Variant, name, command string) (Func, error) {
	var all []Func
	for _, pkg := range v.Project.Named {
		for _, file := range slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.TestGoFiles, pkg.XTestGoFiles) {
			funcs, err := declared(v, pkg, filepath.Join(pkg.Dir, file))
			if err != nil {
				return Func{}, err
			}
			all = append(all, funcs...)
		}
	}
	found := matching(all, name)
	if len(found) == 1 {
		return found[0], nil
	}
	where := strings.Join(v.Project.Patterns, " ")
	err := problem.New("%s names %s in %s", name, report.Plural(len(found), "function"), where).Advise("Name one of them in full.")
	if len(found) == 0 {
		err = problem.New("there is no function %s in %s", problem.Quote(name), where).Advise("These have the nearest names.")
		if found = nearest(all, name); len(found) == 0 {
			return Func{}, err.Advise("Name a function, a method such as Parser.Next, a closure such as Parse.func1, or FILE:LINE. Give -tags if build constraints hide it.")
		}
	}
	var list strings.Builder
	for _, f := range found {
		fmt.Fprintf(&list, "%s.%s   %s:%d\n", f.Pkg.Name, f.Name, v.Project.Rel(f.File), f.Line)
	}
	first := found[0].Pkg.Name + "." + found[0].Name
	if len(matching(all, first)) > 1 {
		first = fmt.Sprintf("%s:%d", v.Project.Rel(found[0].File), found[0].Line)
	}
	return Func{}, err.Showing(list.String()).Try("pitstop %s %s %s", command, problem.Quote(first), where)
}

func declared(v variant.Variant, pkg *gotool.Package, path string) ([]Func, error) {
	data, err := v.ReadFile(path)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	// What a broken file still has is listed, and the compiler says what is wrong with it.
	file, _ := parser.ParseFile(fset, path, data, parser.SkipObjectResolution)
	var funcs []Func
	root := inspector.New([]*ast.File{file}).Root()
	names := funcname.All(root)
	for c := range root.Preorder((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		start, end := fset.PositionFor(c.Node().Pos(), false), fset.PositionFor(c.Node().End(), false)
		funcs = append(funcs, Func{pkg, names.At(c), path, start.Line, start.Column, max(start.Line, end.Line)})
	}
	return funcs, nil
}

var (
	decoration = regexp.MustCompile(`\[\.\.\.\]|[()*]`)
	position   = regexp.MustCompile(`^(.+\.go):(\d+)(:\d+)?:?$`)
)

// plain turns (*List[...]).At into List.At.
func plain(name string) string { return decoration.ReplaceAllString(profile.CleanName(name), "") }

// matching returns the functions that fit name in the best way that any does.
func matching(all []Func, name string) []Func {
	if m := position.FindStringSubmatch(name); m != nil {
		var line int
		fmt.Sscan(m[2], &line)
		return around(all, filepath.Clean(m[1]), line)
	}
	name = plain(name)
	for _, fits := range []func(Func) bool{
		func(f Func) bool { return plain(f.Name) == name },
		func(f Func) bool {
			return strings.HasSuffix("/"+f.Pkg.ImportPath+"."+plain(f.Name), "/"+name) || f.Pkg.Name+"."+plain(f.Name) == name
		},
		func(f Func) bool { return strings.HasSuffix(plain(f.Name), "."+name) },
	} {
		if found := slices.DeleteFunc(slices.Clone(all), func(f Func) bool { return !fits(f) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// around returns the innermost function at a line of each file whose path ends in file.
func around(all []Func, file string, line int) []Func {
	var found []Func
	for _, f := range all {
		inFile := f.File == file || strings.HasSuffix(f.File, string(filepath.Separator)+file)
		if !inFile || line < f.Line || line > f.EndLine {
			continue
		}
		found = append(slices.DeleteFunc(found, func(outer Func) bool { return outer.File == f.File }), f)
	}
	return found
}

// nearest returns the few functions whose names are a slip of the hand away from name, or hold it.
func nearest(all []Func, name string) []Func {
	const most = 5
	name = strings.ToLower(plain(name))
	distances := map[Func]int{}
	var near []Func
	for _, f := range all {
		full := strings.ToLower(f.Pkg.Name + "." + plain(f.Name))
		d := len(name)
		for tail, more := full, true; more; _, tail, more = strings.Cut(tail, ".") {
			d = min(d, editDistance(tail, name))
		}
		if d <= (len(name)+1)/3 || len(name) > 2 && strings.Contains(full, name) {
			near, distances[f] = append(near, f), d
		}
	}
	slices.SortStableFunc(near, func(a, b Func) int { return distances[a] - distances[b] })
	return near[:min(len(near), most)]
}

// editDistance counts the letters added, dropped, changed or swapped with their neighbour.
func editDistance(a, b string) int {
	var earlier, above []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			case min(i, j) > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(earlier[j-2], above[j], row[j-1])
			default:
				row[j] = 1 + min(above[j-1], above[j], row[j-1])
			}
		}
		earlier, above = above, row
	}
	return above[len(b)]
}

// Load type-checks the function's package, and returns it with the function's
// node. With tests, or for a function in a test file, it includes the test files.
func (f Func) Load(ctx context.Context, v variant.Variant, tests bool) (*packages.Package, ast.Node, error) {
	pkgs, err := v.Load(ctx, tests || f.InTest(), f.Pkg.ImportPath)
	if err != nil {
		return nil, nil, err
	}
	for _, pkg := range slices.Backward(pkgs) {
		for c := range inspector.New(pkg.Syntax).Root().Preorder((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
			// Only cgo's rewritten files need their line directives followed.
			at := pkg.Fset.PositionFor(c.Node().Pos(), slices.Contains(f.Pkg.CgoFiles, filepath.Base(f.File)))
			if at.Filename == f.File && at.Line == f.Line && at.Column == f.Column {
				return pkg, c.Node(), nil
			}
		}
	}
	return nil, nil, problem.New("the compiler has no function at %s:%d", v.Project.Rel(f.File), f.Line).
		Advise("If the file changed meanwhile, run pitstop again.")
}
