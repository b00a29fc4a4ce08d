package prove

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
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
		return passed("%s", counted(len(c.reached), "package", "builds", "build")), nil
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
	return passed("no new build error; %s", listing("broken before the change too", names)), nil
}

// compile compiles packages and their tests without linking them, and returns
// the errors by the name of what is broken.
func compile(ctx context.Context, v variant.Variant, pkgs []*gotool.Package) (map[string]string, error) {
	if len(pkgs) == 0 {
		return nil, nil
	}
	args := []string{"-e", "-export", "-test", "-deps", "-buildvcs=false", "-json=ImportPath,ForTest,Error"}
	cmd, err := v.Cmd("list", append(args, project.ImportPaths(pkgs)...)...)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	cmd.Stdout = &out
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	broken := map[string]string{}
	for dec := json.NewDecoder(&out); dec.More(); {
		var pkg struct {
			ImportPath, ForTest string
			Error               *struct{ Err string }
		}
		if err := dec.Decode(&pkg); err != nil {
			return nil, err
		}
		if pkg.Error == nil {
			continue
		}
		name := pkg.ImportPath
		if pkg.ForTest != "" {
			name = pkg.ForTest + ".test"
		}
		broken[name] = v.Readable(pkg.Error.Err)
	}
	if len(broken) == 0 && !res.OK() {
		broken["the module"] = v.Readable(res.Output())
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
