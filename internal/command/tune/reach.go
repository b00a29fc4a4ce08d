package tune

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
)

// A function is a declaration that holds code: a function, a method, or a variable with function literals.
type function struct{ file, name string }

// Reached implements loop.Referee. A workload that imports an edited function counts, unless it was seen not to run it.
func (s *session) Reached(ctx context.Context, t *loop.Trial) ([]workload.Workload, error) {
	edited := slices.Collect(maps.Keys(editedFunctions(t.Step)))
	if slices.ContainsFunc(edited, func(f function) bool { return s.missed[f] == nil }) {
		if err := s.probe(ctx); err != nil {
			return nil, err
		}
	}
	reached := slices.DeleteFunc(s.workloads.Listed(), func(w workload.Workload) bool {
		return !slices.ContainsFunc(edited, func(f function) bool { return s.imports(w.Info().Target, f) && !s.missed[f][w] })
	})
	err := s.checkWorkloads(ctx, reached)
	return slices.DeleteFunc(reached, func(w workload.Workload) bool { return s.invalid[w] != "" }), err
}

func (s *session) imports(target binaries.Target, f function) bool {
	p := s.Project
	return p.Reaches(p.Package(target.Pkg), map[string]bool{p.PackageOf(p.Abs(f.file)).ImportPath: true})
}

// probe finds out which workloads miss the functions that the latest proposals
// edit. A profile would overlook a brief call, so each function says when it first runs.
func (s *session) probe(ctx context.Context) error {
	bodies := map[function][]int{}
	for _, p := range s.proposals {
		maps.Copy(bodies, editedFunctions(p.Step))
	}
	maps.DeleteFunc(bodies, func(f function, _ []int) bool { return s.missed[f] != nil })
	functions := slices.Collect(maps.Keys(bodies))
	for _, f := range functions {
		s.missed[f] = map[workload.Workload]bool{}
	}
	allowed := budget.Start(s.Budget/10, time.Now)
	matters := func(target binaries.Target) bool {
		return allowed.Left() > 0 && slices.ContainsFunc(functions, func(f function) bool { return s.imports(target, f) })
	}
	if _, err := s.workloads.List(ctx, s.original, matters); s.leaveOutIfBroken(err) != nil {
		return err
	}
	listed := s.workloads.Listed()
	marked, err := s.withMarkers(functions, bodies)
	if err != nil || len(listed) == 1 {
		return nil // every workload that imports a function then counts as running it
	}
	defer s.Binaries.Release(marked)
	for _, w := range listed {
		if !matters(w.Info().Target) {
			continue
		}
		said, ok := s.stderrOf(ctx, marked, w)
		for i, f := range functions {
			s.missed[f][w] = ok && !bytes.Contains(said, []byte(marker(i)))
		}
	}
	return ctx.Err()
}

func marker(i int) string { return fmt.Sprintf("<pitstop reached %d>", i) }

// withMarkers returns the profiled code in which each function prints its marker when it first runs.
func (s *session) withMarkers(functions []function, bodies map[function][]int) (variant.Variant, error) {
	v := s.latest.Variant
	var markers edit.Change
	for i, f := range functions {
		path := s.Project.Abs(f.file)
		text, err := v.ReadFile(path)
		if err != nil {
			return v, err
		}
		insert := func(offset int, code string) {
			markers.Edits = append(markers.Edits, edit.Edit{File: path, Start: offset, End: offset, Text: code})
		}
		for _, offset := range bodies[f] {
			insert(offset, fmt.Sprintf("if !pitstopReached%d { pitstopReached%[1]d = true; println(%q) };", i, marker(i)))
		}
		insert(len(text), fmt.Sprintf("\nvar pitstopReached%d bool\n", i))
	}
	files, err := edit.Apply(v.ReadFile, markers)
	return v.With(files), err
}

// stderrOf runs a workload for a few operations. ok is false if that tells nothing.
func (s *session) stderrOf(ctx context.Context, v variant.Variant, w workload.Workload) (said []byte, ok bool) {
	info := w.Info()
	if !info.Loops {
		return nil, false // a whole run is too dear
	}
	bin, err := s.Binaries.Get(ctx, v, info.Target, binaries.Options{Strip: true})
	if err != nil {
		return nil, false
	}
	// A benchmark may walk through a list of inputs, one for each operation.
	const mostOps = 100
	ops := min(mostOps, 1+int(20*time.Millisecond/max(info.PerOp, 1)))
	out, err := w.Run(ctx, bin, workload.Run{N: ops, SplitOutput: true})
	return out.Stderr, err == nil && !out.Flooded
}

// editedFunctions returns the functions that a fix edits, each with the offsets at which its bodies start.
func editedFunctions(step patch.Step) map[function][]int {
	functions := map[function][]int{}
	for name, src := range step.Base {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		offset := fset.File(file.FileStart).Offset
		for _, decl := range file.Decls {
			inside := func(e edit.Edit) bool {
				return e.File == name && e.Start < offset(decl.End()) && e.End > offset(decl.Pos())
			}
			if !slices.ContainsFunc(step.Changes[0].Edits, inside) {
				continue
			}
			f := function{name, declName(decl)}
			ast.Inspect(decl, func(n ast.Node) bool {
				body, isBody := n.(*ast.BlockStmt)
				if isBody {
					functions[f] = append(functions[f], offset(body.Lbrace)+1)
				}
				return !isBody
			})
		}
	}
	return functions
}

func declName(decl ast.Decl) string {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv != nil && len(fn.Recv.List) > 0 {
			return types.ExprString(fn.Recv.List[0].Type) + "." + fn.Name.Name
		}
		return fn.Name.Name
	}
	for n := range ast.Preorder(decl) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}
