package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Package is what go list says of one package.
type Package struct {
	ImportPath, Name, Dir string
	Standard, DepOnly     bool
	Module                *Module
	// The file lists hold names within Dir.
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles []string
	EmbedFiles                                   []string
	// Deps holds all that the package imports, directly or not; the test lists are direct only.
	Deps, TestImports, XTestImports []string
	Error                           *struct{ Err string }
}

// A Module is the module that a package belongs to.
type Module struct {
	Path, Dir, GoVersion string
	Main                 bool
}

// HasTests reports whether the package has test files.
func (p *Package) HasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

const listFields = "-json=ImportPath,Name,Dir,Standard,DepOnly,Module,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,EmbedFiles,Deps,TestImports,XTestImports,Error"

// List runs go list with the given flags and patterns. A package that cannot be loaded has its Error set.
func (t *Tool) List(ctx context.Context, args ...string) ([]*Package, error) {
	var out bytes.Buffer
	cmd := t.Cmd(Call{Args: slices.Concat([]string{"list", "-e", listFields}, args)})
	cmd.Stdout = &out
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if !res.OK() {
		return nil, problem.New("the go command cannot list the packages").Showing(res.Output()).Advise("Mend what it reports, then run pitstop again.")
	}
	var pkgs []*Package
	for dec := json.NewDecoder(&out); dec.More(); {
		p := new(Package)
		if err := dec.Decode(p); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		pkgs = append(pkgs, p)
	}
	return pkgs, nil
}
