// Package bench is the bench command: it says whether benchmarks measure anything, and writes one to start from.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/format"
	"go/types"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/lookup"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// New puts a test file with a benchmark of the named function into the report.
// Only the tests run the function: made-up arguments could do harm.
func New(ctx context.Context, j *job.Job, name string, patterns []string) error {
	p, err := j.Open(ctx, patterns)
	if err != nil {
		return err
	}
	v := variant.Of(p).With(emptyTests(p))
	target, err := lookup.Find(v, name, "bench -new")
	if err != nil {
		return err
	}
	pkg, node, err := target.Load(ctx, v, true)
	if err != nil {
		return err
	}
	decl, ok := node.(*ast.FuncDecl)
	if !ok || decl.Recv == nil && (decl.Name.Name == "init" || decl.Name.Name == "_") {
		return problem.New("a benchmark cannot call %s, which has no name of its own", target.Name).Advise("Name the function around it, or move its work into a function.")
	}
	goVersion := p.Go.GOVERSION
	if pkg.Module != nil {
		goVersion = "go" + pkg.Module.GoVersion
	}
	g := &generator{pkg: pkg.Types, imports: map[string]string{"testing": "testing"}, hasLoop: pkg.Module == nil || version.Compare(goVersion, "go1.24") >= 0}
	fn := pkg.TypesInfo.Defs[decl.Name].(*types.Func)
	calls := recordedCalls(ctx, j, v, target.Pkg, fn)
	source, err := g.file(fn, calls)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return err
	}
	j.Report.Benchmarks = []report.Benchmark{{Pkg: target.Pkg.ImportPath, Name: g.name, Valid: true, Source: source}}
	file := strings.TrimSuffix(strings.TrimSuffix(p.Rel(target.File), ".go"), "_test") + "_bench_test.go"
	j.Report.Summary = fmt.Sprintf("Save this as %s, and give it inputs like your real ones.", file)
	if len(calls) > 0 {
		j.Report.Summary = fmt.Sprintf("Save this as %s. Its inputs are the tests'; add ones like your real ones.", file)
	}
	j.Progress.Note("%s", j.Report.Summary)
	return nil
}

// emptyTests gives a package clause to each empty test file. A shell makes one
// for "> new_test.go" before pitstop starts, and the package then does not build.
func emptyTests(p *project.Project) map[string][]byte {
	files := map[string][]byte{}
	for _, pkg := range p.Named {
		entries, _ := os.ReadDir(pkg.Dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Size() == 0 && strings.HasSuffix(entry.Name(), "_test.go") {
				files[filepath.Join(pkg.Dir, entry.Name())] = []byte("package " + pkg.Name + "\n")
			}
		}
	}
	return files
}

type generator struct {
	pkg     *types.Package
	hasLoop bool // the module's go line allows b.Loop

	name    string            // without the Benchmark prefix
	imports map[string]string // by path
	vars    []string          // declarations of package variables
	taken   []string          // their names
	resets  []string          // statements that restore an input that a call uses up
}

// file has a sub-benchmark for each recorded call, if there are several. With none, it makes up the arguments.
func (g *generator) file(fn *types.Func, calls []workload.WrittenCall) (string, error) {
	g.name = g.freeName(fn)
	instance, err := lookup.InstanceOf(fn)
	if err != nil {
		return "", err
	}
	body := ""
	switch len(calls) {
	case 0:
		body = g.body(fn, instance, nil)
	case 1:
		body = g.body(fn, instance, calls[0].Args)
	default:
		for _, call := range calls {
			body += fmt.Sprintf("b.Run(%q, func(b *testing.B) {\n%s})\n", subName(call), g.body(fn, instance, call.Args))
		}
	}

	var out strings.Builder
	fmt.Fprintf(&out, "package %s\n\nimport (\n", g.pkg.Name())
	for _, path := range slices.Sorted(maps.Keys(g.imports)) {
		if name := g.imports[path]; strings.HasSuffix("/"+path, "/"+name) {
			fmt.Fprintf(&out, "%q\n", path)
		} else {
			fmt.Fprintf(&out, "%s %q\n", name, path)
		}
	}
	out.WriteString(")\n\n")
	if len(g.vars) > 0 {
		out.WriteString("// These are package variables so that the compiler can neither fold nor drop the call.\n// Replace the inputs with ones like your real ones.\n")
		fmt.Fprintf(&out, "var (\n%s\n)\n\n", strings.Join(g.vars, "\n"))
	}
	fmt.Fprintf(&out, "func Benchmark%s(b *testing.B) {\n%s}\n", g.name, body)
	source, err := format.Source([]byte(out.String()))
	return string(source), err
}

// freeName names the benchmark after the function, and avoids one that the package has.
func (g *generator) freeName(fn *types.Func) string {
	base := capital(fn.Name())
	if named := lookup.Receiver(fn); named != nil {
		base = capital(named.Obj().Name()) + base
	}
	name := base
	for n := 2; g.pkg.Scope().Lookup("Benchmark"+name) != nil; n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}

func capital(name string) string {
	runes := []rune(name)
	return strings.ToUpper(string(runes[:1])) + string(runes[1:])
}

// body returns the statements that time one call. recorded has its receiver and arguments, or is nil.
func (g *generator) body(fn *types.Func, instance lookup.Instance, recorded []workload.WrittenArg) string {
	g.resets = nil
	input := func(role string, t types.Type) string {
		if len(recorded) == 0 {
			return g.input(role, t)
		}
		arg := recorded[0]
		recorded = recorded[1:]
		return g.recordedInput(role, t, arg)
	}
	callee, sig := instance.Name(nil), instance.Signature // its type arguments are built in, and need no import
	if recv := instance.Receiver; recv != nil {
		if _, isPointer := fn.Signature().Recv().Type().(*types.Pointer); isPointer {
			recv = types.NewPointer(recv)
		}
		callee = input("receiver", recv) + "." + callee
	} else if recorded != nil {
		callee = fn.Name() // the arguments give any type arguments
	}
	var args []string
	for param := range sig.Params().Variables() {
		args = append(args, input(param.Name(), param.Type()))
	}
	call := callee + "(" + strings.Join(args, ", ") + ")"
	if sig.Variadic() {
		call = strings.TrimSuffix(call, ")") + "...)"
	}
	loop := "for b.Loop() {"
	if !g.hasLoop {
		loop, call = "b.ResetTimer()\nfor i := 0; i < b.N; i++ {", g.sinks(sig)+call
	}
	return fmt.Sprintf("b.ReportAllocs()\n%s\n%s\n}\n", loop, strings.Join(append(g.resets, call), "\n"))
}

// sinks declares a variable for each result, and returns the left side of the assignment to them.
func (g *generator) sinks(sig *types.Signature) string {
	var names []string
	for result := range sig.Results().Variables() {
		name := g.newVar("result")
		names, g.vars = append(names, name), append(g.vars, name+" "+g.typeName(result.Type()))
	}
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, ", ") + " = "
}

func (g *generator) newVar(role string) string {
	if role == "" || role == "_" {
		role = "input"
	}
	base := "bench" + g.name + capital(role)
	name := base
	for n := 2; g.pkg.Scope().Lookup(name) != nil || slices.Contains(g.taken, name); n++ {
		name = fmt.Sprint(base, n)
	}
	g.taken = append(g.taken, name)
	return name
}

// use imports a package, under a name that nothing else has, and returns that name.
func (g *generator) use(path, name string) string {
	if g.imports[path] == "" {
		for g.pkg.Scope().Lookup(name) != nil || slices.Contains(slices.Collect(maps.Values(g.imports)), name) {
			name += "pkg"
		}
		g.imports[path] = name
	}
	return g.imports[path]
}

func (g *generator) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == g.pkg {
			return ""
		}
		return g.use(p.Path(), p.Name())
	})
}
