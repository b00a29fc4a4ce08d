package unbufferedio

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// findStandard offers a command one buffer for all of its standard input or output.
func (f *finder) findStandard(streams []*stream, dir direction) {
	main, _ := f.Pkg.Scope().Lookup("main").(*types.Func)
	if f.Pkg.Name() != "main" || f.Decl(main) == nil {
		return
	}
	var uses []use
	users := 0
	for _, s := range streams {
		if s.root == standardVars[dir] {
			uses, users = append(uses, s.uses...), users+1
		}
	}
	busy := slices.DeleteFunc(transfersOf(uses, dir), func(t transfer) bool { return t.large || t.loops == 0 && !f.Repeated(t.call) })
	if len(busy) == 0 {
		return
	}
	// One function's output is better buffered on the spot, if that can be done.
	m := f.byLead[f.leading(busy).call]
	if users == 1 && m != nil && slices.ContainsFunc(m.fixes, func(d *rule.Draft) bool { return !d.Refused() }) {
		return
	}
	f.add(busy, f.bufferStandard(f.Decl(main), uses, dir), true)
}

func (f *finder) bufferStandard(main *ast.FuncDecl, uses []use, dir direction) *rule.Draft {
	std := standardVars[dir].Name()
	d := f.Draft(main, "send all of the program's use of os.%s through one buffer", std)
	d.Review("check that no other package uses os.%s, and that nobody waits at a prompt or for a line of progress", std)
	name := f.GlobalName(strings.ToLower(std), "buffered"+std)
	for _, u := range uses {
		if !u.only(dir) {
			d.Refuse("line %d uses os.%s in a way that a buffer cannot follow", f.Fset.Position(u.node.Pos()).Line, std)
		}
		redirect(f.Pass, d, u, name)
	}
	for _, file := range f.Files {
		if !f.InTest(file) && f.Waits(file) {
			d.Refuse("the program waits or starts goroutines, and a shared buffer would hold back or garble its %s", dir.pick("input", "output"))
		}
	}
	f.guardStartUp(d, uses, std)
	if dir == reads {
		d.Declare(main, "var "+name+" = "+newReader(f.Pass, d, rule.Std("os.Stdin"), transfersOf(uses, reads), uses))
		return d
	}
	if slices.ContainsFunc(transfersOf(uses, writes), func(t transfer) bool { return looksAtError(f.Pass, t.call) }) {
		d.Review("an error in writing the last 4 kB now goes unnoticed")
	}
	d.Declare(main, "var "+name+" = "+rule.Code("@bufio.NewWriter(@os.Stdout)"))
	d.ReplaceRange(main.Body.Lbrace+1, main.Body.Lbrace+1, "\ndefer "+name+".Flush()")
	for call := range analysis.InFuncs[*ast.CallExpr](f.Package) {
		if !f.EndsProgram(call) {
			continue
		}
		stmt, alone := f.Parent(call).(*ast.ExprStmt)
		if alone && f.InList(stmt) && !slices.ContainsFunc(call.Args, f.mayPrint) {
			d.InsertBefore(stmt, name+".Flush()\n")
		} else if alone && f.InList(stmt) && f.Called(call) == "os.Exit" {
			code := f.LocalName(stmt, "code", "exitCode")
			d.ReplaceRange(stmt.Pos(), call.Args[0].Pos(), code+" := ")
			d.ReplaceRange(call.Args[0].End(), stmt.End(), "\n"+name+".Flush()\n"+f.Text(call.Fun)+"("+code+")")
		} else {
			d.Refuse("there is no place for a flush before line %d ends the program", f.Fset.Position(call.Pos()).Line)
		}
	}
	return d
}

func (f *finder) mayPrint(e ast.Expr) bool {
	return analysis.Any(e, func(call *ast.CallExpr) bool {
		fn := f.Callee(call)
		return (fn == nil || fn.Pkg() == f.Pkg) && !f.Computes(call)
	})
}

// guardStartUp refuses the fix if code that the streams leave out, such as a
// package variable's initialiser, uses the stream too.
func (f *finder) guardStartUp(d *rule.Draft, uses []use, std string) {
	known := map[*ast.Ident]bool{}
	for _, u := range uses {
		f.GuardStartUp(d, u.node)
		for _, id := range f.Idents(u.node) {
			known[id] = true
		}
	}
	implying := map[string]string{"Stdout": "fmt.Print", "Stdin": "fmt.Scan"}[std]
	for id := range analysis.Nodes[*ast.Ident](f.Package) {
		name := analysis.Name(f.TypesInfo.Uses[id])
		usesStream := name == "os."+std || strings.HasPrefix(name, implying)
		if usesStream && !known[id] && !f.InTest(id) {
			d.Refuse("line %d uses os.%s in a way that a buffer cannot follow", f.Fset.Position(id.Pos()).Line, std)
		}
	}
}
