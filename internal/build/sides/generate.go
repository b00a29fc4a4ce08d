package sides

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

const generateTimeout = 5 * time.Minute

// takeBack removes from a commit the working tree's files that it would be
// built from. A new file belongs to the change. An ignored one is made again
// from the commit, as in a fresh clone; where nothing makes it, it is shared.
func (m *maker) takeBack(ctx context.Context, side int, r *revision, lent []string) error {
	if err := r.unlink(); err != nil {
		return err
	}
	var ignored []string
	for _, name := range lent {
		if err := os.RemoveAll(filepath.Join(r.root, name)); err != nil {
			return err
		}
		r.withheld[name] = true
		if !slices.Contains(r.working.Added, name) {
			ignored = append(ignored, name)
		}
	}
	for _, args := range r.generators(m.Variants[side], ignored) {
		m.Progress.Step("running go %s for %s", args[0], m.Names[side])
		cmd := m.Variants[side].Project.Go.Cmd(gotool.Call{Args: args, Timeout: generateTimeout, Env: []string{"GIT_CEILING_DIRECTORIES=" + r.base}})
		cmd.Unset = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
		res, err := proc.Run(ctx, cmd)
		if err != nil {
			return err
		}
		if !res.OK() {
			r.failure += "go " + args[0] + " failed:\n" + res.Output()
		}
	}
	if err := r.shareUnmade(ignored); err != nil {
		return err
	}
	// This also undoes what the generators did to the commit's own files.
	_, err := m.load(ctx, side, r)
	return err
}

// generators returns the go commands that may make these files: go generate,
// in their folders and those above, and go mod vendor.
func (r *revision) generators(v variant.Variant, ignored []string) [][]string {
	var commands [][]string
	if slices.ContainsFunc(ignored, inVendor) && filepath.IsAbs(v.Project.Go.GOWORK) {
		commands = append(commands, []string{"work", "vendor"})
	} else if slices.ContainsFunc(ignored, inVendor) {
		commands = append(commands, []string{"mod", "vendor"})
	}
	var dirs []string
	for _, pkg := range v.Project.Own {
		below := func(name string) bool { return !inVendor(name) && tree.Within(pkg.Dir, filepath.Join(r.root, name)) }
		if !tree.Within(r.root, pkg.Dir) || !slices.ContainsFunc(ignored, below) {
			continue
		}
		if strings.Contains(sourceOf(v, pkg.Dir, goFiles(pkg.Dir)), "//go:generate") {
			dirs = append(dirs, pkg.Dir)
		}
	}
	if len(dirs) > 0 {
		commands = append(commands, slices.Concat([]string{"generate"}, v.Project.Flags, dirs))
	}
	return commands
}

// goFiles has those too that build constraints leave out, as "//go:build generate" does.
func goFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*.go")
	return names
}

var generatedBy = regexp.MustCompile(`(?m)^// Code generated (by )?\S+`)

// madeBy tells apart the files of a folder by the generator that they name; it is empty for one that names none.
func (r *revision) madeBy(name string) string {
	if inVendor(name) {
		return "vendor"
	}
	text, _ := os.ReadFile(filepath.Join(r.origin, name))
	if header := generatedBy.Find(text); header != nil {
		return path.Dir(name) + string(header)
	}
	return ""
}

// shareUnmade lends again the ignored files that no generator made.
func (r *revision) shareUnmade(ignored []string) error {
	ran := map[string]bool{}
	for _, name := range ignored {
		file := filepath.Join(r.root, name)
		if r.failure != "" {
			os.Remove(file) // it may be half written
		}
		if exists(file) && r.madeBy(name) != "" {
			ran[r.madeBy(name)] = true
		}
	}
	for _, name := range ignored {
		// A generator that ran and did not write the file has no such output in this commit.
		if exists(filepath.Join(r.root, name)) || ran[r.madeBy(name)] {
			continue
		}
		r.shared = append(r.shared, name)
		if err := r.lend(name); err != nil {
			return err
		}
	}
	return nil
}

// checkShared fails if an ignored file that r took from the working tree may not be what its commit would have.
func (m *maker) checkShared(r, new *revision) error {
	if len(r.shared) == 0 {
		return nil
	}
	var reason string
	if i := slices.IndexFunc(m.Files, func(name string) bool { return m.mayBeSourceOf(r, name, m.fromRoot(new, name)) }); i >= 0 {
		reason = "that may be made from " + m.Files[i] + ", which differs between the sides"
	} else if len(m.Files) == 0 && new.commit == "" {
		reason = "nothing else differs between the sides"
	} else {
		m.warn("Both sides are built from the working tree's %s, which git ignores.", report.Some(r.shared))
		return nil
	}
	return problem.New("the build needs %s, which git ignores: only the working tree's version is known, and %s", report.Some(r.shared), reason).Showing(r.failure).
		Advise("Nothing was measured. Commit what is generated, or have a //go:generate line make it, in its package or one above. %s", useBinaries)
}

// mayBeSourceOf reports whether a changed file may have gone into the making of one that r shares.
func (m *maker) mayBeSourceOf(r *revision, name, fromRoot string) bool {
	if strings.HasSuffix(name, "_test.go") || inTestdata(name) || isProse(name) {
		return false
	}
	if !isGo(name) {
		return true
	}
	// Most Go files are only compiled. One may be a generator, the types that
	// a generator beside it reads, or the original of a vendored copy.
	changed := filepath.Join(r.origin, fromRoot)
	pkg := m.Variants[New].Project.PackageOf(m.Variants[New].Project.Abs(name))
	isTool := !m.isInput(name) || pkg != nil && pkg.Name == "main"
	return slices.ContainsFunc(r.shared, func(shared string) bool {
		if !isTool && path.Dir(shared) != path.Dir(fromRoot) {
			return false
		}
		// What was written before the edit was not made from it.
		return !modified(filepath.Join(r.origin, shared)).Before(modified(changed))
	})
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
