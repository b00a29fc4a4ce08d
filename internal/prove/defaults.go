package prove

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// changedDefaults says which of the runtime's defaults differ, through go.mod, go.work or a //go:debug line.
func (c *change) changedDefaults(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc(c.files, c.maySetDefaults) {
		return nil, nil
	}
	if old, new := c.old.Project.Go.GOVERSION, c.new.Project.Go.GOVERSION; old != new {
		return []string{fmt.Sprintf("the new side is built with %s, and the old with %s", new, old)}, nil
	}
	type listed struct{ ImportPath, DefaultGODEBUG string }
	defaults := map[string]*[2]string{}
	for i, s := range []*side{c.old, c.new} {
		pkgs, err := variant.List[listed](ctx, s.Variant, append([]string{"-test"}, project.ImportPaths(c.reachedBefore())...)...)
		if err != nil {
			return nil, err
		}
		for _, pkg := range pkgs {
			if i == 0 {
				defaults[pkg.ImportPath] = &[2]string{pkg.DefaultGODEBUG, pkg.DefaultGODEBUG}
			} else if defaults[pkg.ImportPath] != nil {
				defaults[pkg.ImportPath][i] = pkg.DefaultGODEBUG
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		if names := differingSettings(defaults[name][0], defaults[name][1]); len(names) > 0 {
			return []string{listing("these GODEBUG defaults of "+name+" change", names)}, nil
		}
	}
	return nil, nil
}

func (c *change) maySetDefaults(file string) bool {
	if name := path.Base(file); name == "go.mod" || name == "go.work" {
		return true
	}
	return slices.ContainsFunc([]*side{c.old, c.new}, func(s *side) bool {
		src, _ := s.ReadFile(s.Project.Abs(file)) // it may be on one side only
		return bytes.Contains(src, []byte("//go:debug "))
	})
}

// differingSettings names those that two lists such as "a=1,b=0" do not agree on.
func differingSettings(a, b string) []string {
	first, second := strings.Split(a, ","), strings.Split(b, ",")
	var names []string
	for _, setting := range slices.Concat(first, second) {
		if setting != "" && slices.Contains(first, setting) != slices.Contains(second, setting) {
			name, _, _ := strings.Cut(setting, "=")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
