// Package otherbuilds looks for type errors that a change brings to the module's
// builds for other systems and tags.
//
// It compiles nothing, since a first build for another system takes many seconds.
// It type-checks both sides from source, and reports only an error that the old
// side lacks. So an import that it cannot find, or cgo, raises no false alarm.
package otherbuilds

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// A Checker keeps what it has read of the standard library and of dependencies from one change to the next.
// Its zero value is ready, and serves one call at a time.
type Checker struct {
	fset      *token.FileSet
	parsed    map[string]*ast.File // by path, for files that no change edits
	libraries map[library]*types.Package
	// dirs holds the folder of each package that the loaded build imports, and listed those that it was listed for.
	dirs   map[string]string
	listed map[string]bool
}

type library struct {
	platform
	path string
}

// A Result names the builds that were checked, such as "windows/amd64" and "-tags purego".
type Result struct {
	Builds []string
	// Broken is the build in which Error is new, or "".
	Broken, Error string
}

// Check type-checks pkgs in each build that has other files of theirs, or of the user's packages that they import.
func (c *Checker) Check(ctx context.Context, old, new variant.Variant, pkgs []*gotool.Package) (Result, error) {
	var result Result
	builds := buildsOf(new, pkgs)
	if len(builds) == 0 {
		return result, nil
	}
	if err := c.prepare(ctx, new, pkgs); err != nil {
		return result, err
	}
	for _, b := range builds {
		result.Builds = append(result.Builds, b.name(new))
		after := c.errorsIn(ctx, new, b, pkgs)
		if len(after) > 0 {
			// Lines move, so errors are told apart by their file and their words.
			for _, known := range c.errorsIn(ctx, old, b, pkgs) {
				if i := slices.IndexFunc(after, known.isLike); i >= 0 {
					after = slices.Delete(after, i, i+1)
				}
			}
		}
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		if len(after) > 0 {
			result.Broken, result.Error = b.name(new), after[0].text(new)
			break
		}
	}
	return result, nil
}

func (c *Checker) prepare(ctx context.Context, v variant.Variant, pkgs []*gotool.Package) error {
	if c.fset == nil {
		*c = Checker{token.NewFileSet(), map[string]*ast.File{}, map[library]*types.Package{}, map[string]string{}, map[string]bool{}}
	}
	args := []string{"-deps"}
	for _, pkg := range pkgs {
		if !c.listed[pkg.ImportPath] {
			args = append(args, pkg.ImportPath)
		}
	}
	if len(args) == 1 {
		return nil
	}
	deps, err := variant.List[struct{ ImportPath, Dir string }](ctx, v, args...)
	for _, dep := range deps {
		c.dirs[dep.ImportPath], c.listed[dep.ImportPath] = dep.Dir, true
	}
	return err
}

// A typeError is one that go/types found.
type typeError struct {
	at      token.Position
	message string
}

func (e typeError) isLike(other typeError) bool {
	return e.at.Filename == other.at.Filename && e.message == other.message
}

func (e typeError) text(v variant.Variant) string {
	e.at.Filename = v.Project.Rel(e.at.Filename)
	first, _, _ := strings.Cut(e.message, "\n")
	return e.at.String() + ": " + first
}
