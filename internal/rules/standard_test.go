package rules

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

var (
	stdPatterns = flag.String("std", "", "apply every safe edit to these `packages` of the standard library")
	stdPatch    = flag.String("std.patch", "", "save the edits in this `file`")
	stdSkip     = flag.String("std.skip", "", "leave out the tests that match this `regexp`")
)

// TestStandardLibrary applies every safe edit, hot or not, to well-tested code
// that was not written with the rules in mind. With -short it only builds,
// and type-checks for Windows and macOS.
func TestStandardLibrary(t *testing.T) {
	if *stdPatterns == "" {
		t.Skip("it takes many minutes; ask for it with -std=std")
	}
	dir, err := scratch.New()
	check(t, err)
	defer dir.Remove()
	p, err := (&job.Job{Dir: t.TempDir(), Scratch: dir}).Open(t.Context(), strings.Fields(*stdPatterns))
	check(t, err)
	old := variant.Of(p)
	edited, changed := applySafeEdits(t, old)
	buildable := slices.DeleteFunc(slices.Clone(p.Named), func(pkg *gotool.Package) bool { return len(pkg.GoFiles) == 0 })
	result, err := edited.Go(t.Context(), "build", project.ImportPaths(buildable)...)
	check(t, err)
	if !result.OK() {
		t.Fatalf("the edited library does not build:\n%s", edited.Readable(result.Output()))
	}
	for _, system := range []string{"windows", "darwin"} {
		typeCheck(t, edited, system)
	}
	if testing.Short() {
		return
	}
	passed := 0
	for _, pkg := range changed {
		after := outcomes(t, edited, pkg)
		var before map[string]string
		for name, outcome := range after {
			if outcome == "pass" && name != "" {
				passed++
			}
			if outcome != "fail" {
				continue
			}
			if before == nil {
				before = outcomes(t, old, pkg)
			}
			if before[name] != "fail" {
				t.Errorf("%s %s fails only with the edits", pkg, name)
			}
		}
	}
	t.Logf("%d tests pass with the edits", passed)
}

// typeCheck checks the edited library as another system has it, with the files that this one leaves out.
func typeCheck(t *testing.T, v variant.Variant, system string) {
	env := append(os.Environ(), "GOFLAGS=", "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
	config := &packages.Config{Context: t.Context(), Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Dir: t.TempDir(), Env: env, Overlay: v.Files}
	pkgs, err := packages.Load(config, strings.Fields(*stdPatterns)...)
	check(t, err)
	checked, edited := 0, 0
	for pkg := range packages.Postorder(pkgs) {
		for _, err := range pkg.Errors {
			t.Errorf("%s: %v", system, err)
		}
		for _, file := range pkg.CompiledGoFiles {
			if v.Files[file] != nil {
				edited++
			}
		}
		checked++
	}
	t.Logf("%s: type-checked %d packages, with %d of the edited files", system, checked, edited)
}

func applySafeEdits(t *testing.T, v variant.Variant) (edited variant.Variant, changed []string) {
	pkgs, err := v.Load(t.Context(), false, project.ImportPaths(v.Project.Named)...)
	check(t, err)
	matches, err := rule.Run(pkgs, v.ReadFile, All)
	if err != nil {
		t.Error(err)
	}
	var changes []edit.Change
	counts := map[string]int{}
	for _, m := range matches {
		i := slices.IndexFunc(m.Fixes, func(fix rule.Fix) bool {
			return fix.Grade == rule.Safe && !slices.ContainsFunc(changes, func(c edit.Change) bool { return edit.Conflicts(c, fix.Change) })
		})
		if i >= 0 {
			changes, changed = append(changes, m.Fixes[i].Change), append(changed, m.Pkg)
			counts[m.Rule.ID]++
		}
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	files, err := edit.Apply(v.ReadFile, changes...)
	check(t, err)
	t.Logf("%d edits in %d files of %d packages: %v", len(changes), len(files), len(changed), counts)
	if *stdPatch != "" {
		var patch strings.Builder
		for _, path := range slices.Sorted(maps.Keys(files)) {
			original, err := v.ReadFile(path)
			check(t, err)
			patch.WriteString(edit.Diff(v.Project.Rel(path), original, files[path]))
		}
		check(t, os.WriteFile(filepath.Clean(*stdPatch), []byte(patch.String()), 0o666))
	}
	return v.With(files), changed
}

// outcomes runs a package's short tests. The empty name stands for the package.
func outcomes(t *testing.T, v variant.Variant, pkg string) map[string]string {
	cmd, err := v.Cmd("test", "-short", "-vet=off", "-json", "-skip="+*stdSkip, pkg)
	check(t, err)
	var out bytes.Buffer
	cmd.Stdout, cmd.Timeout = &out, 15*time.Minute
	_, err = proc.Run(t.Context(), cmd)
	check(t, err)
	found := map[string]string{"": "fail"}
	for line := range bytes.Lines(out.Bytes()) {
		var event struct{ Action, Test string }
		if json.Unmarshal(line, &event) == nil && slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
			found[event.Test] = event.Action
		}
	}
	t.Logf("%s: %s, %d tests", pkg, found[""], len(found)-1)
	return found
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
