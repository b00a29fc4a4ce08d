package ledger

import (
	"cmp"
	"fmt"
	"go/version"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

// A choice is what a go.mod or a go.work says of a module or a setting, and on which line.
type choice struct {
	value string
	line  int
}

// The prefix of a setting's name among the choices. No module's path has a space.
const setting = "godebug "

// inModuleFile returns the dependencies that have another version, and the settings that have another value.
// A dependency that only one side has needs no entry: the code that calls it has changed too.
func (f changedFile) inModuleFile() (gaps []Gap) {
	if f.before == nil || f.after == nil {
		return nil
	}
	before, after := f.choices(f.before), f.choices(f.after)
	names := maps.Clone(before)
	maps.Copy(names, after)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		was, now := before[name].value, after[name].value
		gap := Gap{Func: name, File: f.name, Line: names[name].line, Remedy: checkYourself}
		switch {
		case was == now:
		case name == "go" || strings.HasPrefix(name, setting):
			gap.Why = fmt.Sprintf("it was %s and is now %s, which can alter what unchanged code does", cmp.Or(was, "not set"), cmp.Or(now, "not set"))
		case uses(f.old.Project.Own, name) && uses(f.next.Project.Own, name):
			gap.Why = fmt.Sprintf("this dependency was %s and is now %s, and pitstop does not compare its code", cmp.Or(was, "not listed"), cmp.Or(now, "not listed"))
		}
		if gap.Why != "" {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// uses reports whether any of the packages imports one of a module's, directly or not.
func uses(pkgs []*gotool.Package, module string) bool {
	return slices.ContainsFunc(pkgs, func(pkg *gotool.Package) bool {
		return slices.ContainsFunc(pkg.Deps, func(dep string) bool { return strings.HasPrefix(dep+"/", module+"/") })
	})
}

// choices reads a go.mod or a go.work. The go command has read it before, so it parses.
func (f changedFile) choices(data []byte) map[string]choice {
	file := new(modfile.File)
	if path.Base(f.name) == "go.work" {
		if work, err := modfile.ParseWork(f.name, data, nil); err == nil {
			file.Go, file.Godebug, file.Replace = work.Go, work.Godebug, work.Replace
		}
	} else if parsed, err := modfile.Parse(f.name, data, nil); err == nil {
		file = parsed
	}
	found := map[string]choice{}
	if file.Go != nil {
		found["go"] = choice{version.Lang("go" + file.Go.Version), file.Go.Syntax.Start.Line}
	}
	for _, debug := range file.Godebug {
		found[setting+debug.Key] = choice{debug.Value, debug.Syntax.Start.Line}
	}
	for _, required := range file.Require {
		found[required.Mod.Path] = choice{required.Mod.Version, required.Syntax.Start.Line}
	}
	for _, replaced := range file.Replace {
		if replaced.Old.Version == "" || replaced.Old.Version == cmp.Or(found[replaced.Old.Path].value, replaced.Old.Version) {
			found[replaced.Old.Path] = choice{replaced.New.String(), replaced.Syntax.Start.Line}
		}
	}
	return found
}
