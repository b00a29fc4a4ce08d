package prove

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
)

// build checks that the reached packages and their tests compile, where they did before.
func (c *change) build(ctx context.Context) (report.Gate, error) {
	if len(c.reached) == 0 {
		return passed("the change reaches no package"), nil
	}
	broken, err := compile(ctx, c.new.Variant, c.reached)
	if err != nil {
		return report.Gate{}, err
	}
	if len(broken) == 0 {
		return c.buildElsewhere(ctx, counted(len(c.reached), "package", "builds", "build"))
	}
	before, err := compile(ctx, c.old.Variant, c.reachedBefore())
	if err != nil {
		return report.Gate{}, err
	}
	names := slices.Sorted(maps.Keys(broken))
	for _, name := range names {
		if err := binaries.BuildFailure(name, broken[name]); !isBuildError(err) {
			return report.Gate{}, err
		}
		if before[name] == "" {
			return failed("%s does not build: %s", name, (&binaries.BuildError{Output: broken[name]}).First()), nil
		}
	}
	return c.buildElsewhere(ctx, "no new build error; "+listing("broken before the change too", names))
}

// buildElsewhere ends the gate with the module's builds for other systems and tags. detail says how this build went.
func (c *change) buildElsewhere(ctx context.Context, detail string) (report.Gate, error) {
	if !c.opts.OtherBuilds {
		return passed("%s", detail), nil
	}
	result, err := c.otherBuilds.Check(ctx, c.old.Variant, c.new.Variant, c.reached)
	if err != nil {
		return report.Gate{}, err
	}
	if result.Broken != "" {
		return failed("the build for %s breaks: %s", result.Broken, result.Error), nil
	}
	return passed("%s", sentence(detail, listing("no new type error in other builds", result.Builds))), nil
}

// compile compiles packages and their tests without linking them, and returns
// the errors by the name of what is broken.
func compile(ctx context.Context, v variant.Variant, pkgs []*gotool.Package) (map[string]string, error) {
	if len(pkgs) == 0 {
		return nil, nil
	}
	type compiled struct {
		ImportPath, ForTest string
		Error               *struct{ Err string }
	}
	all, err := variant.List[compiled](ctx, v, append([]string{"-export", "-test", "-deps", "-buildvcs=false"}, project.ImportPaths(pkgs)...)...)
	if err != nil {
		return nil, err
	}
	broken := map[string]string{}
	for _, pkg := range all {
		if pkg.Error == nil {
			continue
		}
		name := pkg.ImportPath
		if pkg.ForTest != "" {
			name = pkg.ForTest + ".test"
		}
		broken[name] = v.Readable(pkg.Error.Err)
	}
	return broken, nil
}

// stripped is how go test builds the binaries that it runs.
var stripped = binaries.Options{Strip: true}

func isBuildError(err error) bool {
	_, ok := errors.AsType[*binaries.BuildError](err)
	return ok
}

// counted writes "1 test passes" or "31 tests pass".
func counted(n int, noun, singular, plural string) string {
	if n == 1 {
		plural = singular
	}
	return report.Plural(n, noun) + " " + plural
}
