package tune

import (
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A watch notices an edit to the source under test. Sides are linked from the
// disk again and again, so after one they would differ by more than the fix.
type watch struct {
	project *project.Project
	digests map[string]string // by absolute path
}

func watchSource(p *project.Project) *watch {
	w := &watch{p, map[string]string{}}
	for _, pkg := range p.Own {
		names := slices.Concat(pkg.GoFiles, pkg.CgoFiles)
		if slices.Contains(p.Named, pkg) {
			names = slices.Concat(names, pkg.TestGoFiles, pkg.XTestGoFiles)
		} else if !p.IsImportedByNamed(pkg) {
			continue
		}
		for _, name := range names {
			path := filepath.Join(pkg.Dir, name)
			w.digests[path] = tree.Digest(path)
		}
	}
	return w
}

func (w *watch) check() error {
	var changed []string
	for path, digest := range w.digests {
		if tree.Digest(path) != digest {
			changed = append(changed, w.project.Rel(path))
		}
	}
	slices.Sort(changed)
	if len(changed) > 0 {
		return problem.New("%s changed while tune was running", report.Some(changed)).
			Advise("Later measurements would mix that edit with the fixes, so the run stops here. pitstop wrote no source. Run tune again when your edits are done.")
	}
	return nil
}
