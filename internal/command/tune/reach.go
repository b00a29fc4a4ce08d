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
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
)

// A spot is code whose running can be watched: a declaration that holds code, by its name, or one line.
type spot struct {
	file, name string
	line       int
}

var typeArguments = regexp.MustCompile(`\[.*?\]`)

func lineSpot(at report.Place) spot { return spot{file: at.File, line: at.Line} }

// is reports whether a function, as a profile names it, is the spot's declaration or stands in it.
func (at spot) is(fn string) bool {
	bare := strings.NewReplacer("(", "", ")", "", "*", "")
	plain := func(name string) string { return typeArguments.ReplaceAllString(bare.Replace(name), "") + "." }
	return strings.HasPrefix(plain(fn), plain(at.name))
}

// Reached implements loop.Referee. A workload that imports an edited function counts, unless it was seen not to run it.
func (s *session) Reached(ctx context.Context, t *loop.Trial) ([]workload.Workload, error) {
	if t.Rule == report.Proposed {
		return s.importers(ctx, t.Step)
	}
	edited := slices.Collect(maps.Keys(editedFunctions(t.Step)))
	if slices.ContainsFunc(edited, func(at spot) bool { return s.missed[at] == nil }) {
		// One marked build serves all of the round's proposals.
		spots := map[spot][]int{}
		for _, p := range s.proposals {
			maps.Copy(spots, editedFunctions(p.Step))
		}
		if err := s.probe(ctx, s.latest.Variant, spots); err != nil {
			return nil, err
		}
	}
	return s.validOf(ctx, slices.DeleteFunc(s.workloads.Listed(), func(w workload.Workload) bool {
		return !slices.ContainsFunc(edited, func(at spot) bool { return s.mayRun(w, at) })
	}))
}

func (s *session) mayRun(w workload.Workload, at spot) bool {
	return s.imports(w.Info().Target, at.file) && !s.missed[at][w]
}

// imports takes every target to depend on a file of no package, such as go.mod.
func (s *session) imports(target binaries.Target, file string) bool {
	p := s.Project
	pkg := p.PackageOf(p.Abs(file))
	if pkg == nil || filepath.Base(file) == "go.mod" {
		return true
	}
	return p.Reaches(p.Package(target.Pkg), map[string]bool{pkg.ImportPath: true})
}

// probe finds out which workloads miss some spots of v, each given with the offsets at which
// it starts. A profile would overlook a brief call, so each spot says when it first runs.
func (s *session) probe(ctx context.Context, v variant.Variant, starts map[spot][]int) error {
	maps.DeleteFunc(starts, func(at spot, _ []int) bool { return s.missed[at] != nil })
	spots := slices.Collect(maps.Keys(starts))
	for _, at := range spots {
		s.missed[at] = map[workload.Workload]bool{}
	}
	allowed := budget.Start(s.Budget/10, time.Now)
	matters := func(target binaries.Target) bool {
		// With saved profiles, a workload that is overlooked would have its lines reported as not reached.
		hasTime := allowed.Left() > 0 || s.production != nil
		return hasTime && slices.ContainsFunc(spots, func(at spot) bool { return s.imports(target, at.file) })
	}
	if _, err := s.workloads.List(ctx, s.original, matters); s.leaveOutIfBroken(err) != nil {
		return err
	}
	listed := s.workloads.Listed()
	marked, err := s.withMarkers(v, spots, starts)
	if err != nil || len(listed) == 1 && s.production == nil {
		return nil // every workload that imports a spot then counts as running it
	}
	defer s.Binaries.Release(marked)
	for _, w := range listed {
		if !matters(w.Info().Target) {
			continue
		}
		said, ok := s.stderrOf(ctx, marked, w)
		for i, at := range spots {
			s.missed[at][w] = ok && !bytes.Contains(said, []byte(marker(i)))
		}
	}
	return ctx.Err()
}

func marker(i int) string { return fmt.Sprintf("<pitstop reached %d>", i) }

// withMarkers returns v with each spot printing its marker when it first runs.
func (s *session) withMarkers(v variant.Variant, spots []spot, starts map[spot][]int) (variant.Variant, error) {
	var markers edit.Change
	for i, at := range spots {
		path := s.Project.Abs(at.file)
		text, err := v.ReadFile(path)
		if err != nil {
			return v, err
		}
		insert := func(offset int, code string) {
			markers.Edits = append(markers.Edits, edit.Edit{File: path, Start: offset, End: offset, Text: code})
		}
		for _, offset := range starts[at] {
			insert(offset, fmt.Sprintf("if !pitstopReached%d.PitstopRan { pitstopReached%[1]d.PitstopRan = true; println(%q) };", i, marker(i)))
		}
		insert(len(text), fmt.Sprintf("\nvar pitstopReached%d %s\n", i, workload.RanFlag))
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
func editedFunctions(step patch.Step) map[spot][]int {
	functions := map[spot][]int{}
	for name, src := range step.Base {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", string(src), parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		offset, edits := fset.File(file.FileStart).Offset, step.EditsOf(name)
		for _, decl := range file.Decls {
			inside := func(e edit.Edit) bool { return e.Start < offset(decl.End()) && e.End > offset(decl.Pos()) }
			if !slices.ContainsFunc(edits, inside) {
				continue
			}
			f := spot{file: name, name: declName(decl)}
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
