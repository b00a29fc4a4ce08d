package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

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
	// These are for the C compiler and the assembler.
	CFiles, CXXFiles, MFiles, SFiles, HFiles          []string
	CgoCPPFLAGS, CgoCFLAGS, CgoCXXFLAGS, CgoPkgConfig []string
	// Deps holds all that the package imports, directly or not; the other lists are direct only.
	Deps, Imports, TestImports, XTestImports []string
	Error                                    *struct{ Err string }
}

// A Module is the module that a package belongs to.
type Module struct {
	Path, Dir, GoVersion string
	Main                 bool
}

// HasTests reports whether the package has test files.
func (p *Package) HasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// AllGoFiles returns the names of the package's Go files and those of its tests.
func (p *Package) AllGoFiles() []string {
	return slices.Concat(p.GoFiles, p.CgoFiles, p.TestGoFiles, p.XTestGoFiles)
}

// List runs go list with the given flags and patterns. A package that cannot be loaded has its Error set.
func (t *Tool) List(ctx context.Context, args ...string) ([]*Package, error) {
	return ListAs[Package](ctx, t, args)
}

// ListAs is List for the fields of P.
func ListAs[P any](ctx context.Context, t *Tool, args []string) ([]*P, error) {
	// With a default.pgo, what a main package imports would be listed as "m/lib [m/cmd/app]".
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-pgo=auto" })
	args = slices.Concat([]string{"list", "-e", "-pgo=off", "-json=" + strings.Join(fieldsOf[P](), ",")}, args)
	var out bytes.Buffer
	cmd := t.Cmd(Call{Args: args})
	cmd.Stdout = &out
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if !res.OK() {
		return nil, problem.New("the go command cannot list the packages").Showing(res.Output()).Advise("Mend what it reports, then run pitstop again.")
	}
	var pkgs []*P
	for dec := json.NewDecoder(&out); dec.More(); {
		p := new(P)
		if err := dec.Decode(p); err != nil {
			return nil, fmt.Errorf("cannot read the output of go list: %w", err)
		}
		pkgs = append(pkgs, p)
	}
	return pkgs, nil
}

func fieldsOf[T any]() []string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}
