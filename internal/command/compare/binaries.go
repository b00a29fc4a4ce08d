package compare

import (
	"context"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
	"github.com/pitstop/pitstop/internal/workload"
)

// isExecutable reports whether a file is a binary that the go command built.
func isExecutable(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, err := buildinfo.ReadFile(path)
	return err == nil
}

// openBinaries makes the sides from two test binaries, or with --, two programs. They run in the working directory.
func (c *comparison) openBinaries(ctx context.Context, files []string) (*change, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	tool := &gotool.Tool{Dir: dir, Scratch: c.Scratch}
	if c.Program != nil {
		if tool, err = gotool.Find(ctx, dir, nil, c.Scratch); err != nil {
			return nil, err
		}
	}
	pkg := &gotool.Package{Name: "main", Dir: dir}
	v := variant.Of(&project.Project{Go: tool, Root: dir, Named: []*gotool.Package{pkg}})
	ch := &change{Pair: &sides.Pair{Names: [2]string(c.Args), Everywhere: tree.Digest(files[0]) != tree.Digest(files[1])}}
	for side, file := range files {
		info, err := buildinfo.ReadFile(file)
		if err != nil {
			return nil, problem.New("%s is not a Go binary, and %s is", c.Args[side], c.Args[1-side]).Advise("Give two test binaries or two result files.")
		}
		var isTest bool
		if pkg.ImportPath, isTest = strings.CutSuffix(info.Path, ".test"); !isTest && c.Program == nil && info.Path != "" {
			return nil, problem.New("%s is a program, not a test binary", c.Args[side]).
				Advise("Build test binaries with go test -c. To compare two programs, end the command with -- and their arguments.")
		}
		path, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		ch.sides[side] = &measure.Side{Variant: v, Prebuilt: &workload.Binary{Path: path, Pkg: pkg, Variant: v}}
	}
	if ch.Everywhere {
		c.Report.Warn("Binaries cannot be linked again, so a small difference may come from their link layout and not from the source. Compare revisions to rule that out.")
	}
	return ch, nil
}

// listedFunctions asks two test binaries for their benchmarks.
func (c *comparison) listedFunctions(ctx context.Context, filter workload.Filter) ([]function, error) {
	var functions []function
	for _, side := range []int{measure.New, measure.Old} {
		bin := c.change.sides[side].Prebuilt
		res, err := proc.Run(ctx, proc.Cmd{Path: bin.Path, Args: []string{"-test.list=^Benchmark"}, Dir: bin.Pkg.Dir, Env: bin.Variant.Environ(), Timeout: workload.Patience})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, problem.New("cannot run %s: %v", c.change.Names[side], err).Advise("It must be built for this machine, and be executable.")
		}
		if !res.OK() {
			return nil, problem.New("%s fails before it lists its benchmarks", c.change.Names[side]).Showing(res.Output()).Advise("Run compare in the package's folder, or point to it with -C.")
		}
		for name := range strings.FieldsSeq(string(res.Stdout)) {
			if i := slices.IndexFunc(functions, func(f function) bool { return f.name == name }); i >= 0 {
				functions[i].on[side] = true
			} else if workload.IsBenchmarkName(name) && filter.Within(name) != "" {
				functions = append(functions, function{pkg: bin.Pkg, name: name, on: [2]bool{side == measure.Old, side == measure.New}, identical: !c.change.Everywhere})
			}
		}
	}
	if !slices.ContainsFunc(functions, func(f function) bool { return f.on[measure.Old] && f.on[measure.New] }) {
		return nil, problem.New("the two binaries have no benchmark in common that matches -bench %s", problem.Quote(c.Bench)).
			Advise("Build both from the same package with go test -c.")
	}
	return functions, nil
}
