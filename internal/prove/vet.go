package prove

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// diagnostic matches a message of vet or the compiler. The group leaves out its place, which an edit moves.
var diagnostic = regexp.MustCompile(`(?m)^\S.*?\.\w+:\d+(?::\d+)?: (.*?)\r?$`)

// newVetError returns a message for which go test refuses the new side and not the old, or "".
func (c *change) newVetError(ctx context.Context) (string, error) {
	if c.flags.Vet == "off" {
		return "", nil
	}
	after, err := c.vet(ctx, c.new.Variant, c.reached)
	if err != nil || after == "" {
		return "", err
	}
	before, err := c.vet(ctx, c.old.Variant, c.reachedBefore())
	if err != nil {
		return "", err
	}
	known := map[string]int{}
	for _, match := range diagnostic.FindAllStringSubmatch(before, -1) {
		known[match[1]]++
	}
	matches := diagnostic.FindAllStringSubmatch(after, -1)
	for _, match := range matches {
		if known[match[1]] == 0 {
			return strings.TrimPrefix(match[0], "./"), nil
		}
		known[match[1]]--
	}
	if len(matches) > 0 {
		return "", nil
	}
	// What names no line comes from the linker or the go command itself.
	if before == "" {
		return "", binaries.BuildFailure("a test binary", after)
	}
	return "", problem.New("go test cannot build the tests, before the change or after it").Showing(after).
		Advise("No test ran. Mend what it reports.")
}

// vet has go test build the packages' tests, since only it knows which analyzers
// it runs. It returns what go test says if it refuses them.
func (c *change) vet(ctx context.Context, v variant.Variant, pkgs []*gotool.Package) (string, error) {
	if len(pkgs) == 0 {
		return "", nil
	}
	args := []string{"-c", "-o", os.DevNull, "-vet=" + c.flags.Vet}
	res, err := v.Go(ctx, "test", slices.Concat(args, v.ToolFlags("ldflags", "-s -w"), project.ImportPaths(pkgs))...)
	if err != nil || res.OK() {
		return "", err
	}
	return v.Readable(res.Output()), nil
}
