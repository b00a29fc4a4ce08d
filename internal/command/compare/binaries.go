package compare

import (
	"context"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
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
	ch := &change{named: true, Pair: &sides.Pair{Names: [2]string(c.Args), Everywhere: tree.Digest(files[0]) != tree.Digest(files[1])}}
	for side, file := range files {
		info, err := buildinfo.ReadFile(file)
		if err != nil {
			return nil, problem.New("%s is not a Go binary, and %s is", c.Args[side], c.Args[1-side]).Advise("Give two test binaries or two result files.")
		}
		var isTest bool
		pkg.ImportPath, isTest = strings.CutSuffix(info.Path, ".test")
		isProgram := !isTest && info.Path != ""
		if isProgram && c.Program == nil {
			return nil, problem.New("%s is a program, not a test binary", c.Args[side]).
				Advise("Build test binaries with go test -c. To compare two programs, end the command with -- and their arguments.")
		}
		path, err := filepath.Abs(file)
		if err != nil {
			return nil, err
		}
		ch.sides[side] = binaries.Side{Variant: v, Prebuilt: &binaries.Binary{Path: path, Pkg: pkg, Variant: v}}
	}
	if ch.Everywhere {
		c.Report.Warn("Binaries cannot be linked again, so a small difference may come from their link layout and not from the source. Compare revisions to rule that out.")
	}
	return ch, nil
}
