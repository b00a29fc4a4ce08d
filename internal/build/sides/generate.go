package sides

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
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
	var added, ignored []string
	for _, name := range lent {
		switch {
		case inVendor(name):
			r.shared = append(r.shared, name)
		case slices.Contains(r.working.Added, name):
			added = append(added, name)
		default:
			ignored = append(ignored, name)
		}
	}
	generating := r.generating(m.Variants[side], ignored)
	if err := r.withhold(added); err != nil {
		return err
	}
	if len(generating) == 0 {
		r.shared = append(r.shared, ignored...)
	} else {
		m.Progress.Step("running go generate for %s", m.Names[side])
		if err := r.generate(ctx, m.Variants[side].Project, generating, ignored); err != nil {
			return err
		}
	}
	// This also undoes what the generators did to the commit's own files.
	_, err := m.load(ctx, side, r)
	return err
}

// withhold removes lent files for good.
func (r *revision) withhold(names []string) error {
	if err := r.unlink(); err != nil {
		return err
	}
	for _, name := range names {
		r.withheld[name] = true
		if err := os.RemoveAll(filepath.Join(r.root, name)); err != nil {
			return err
		}
	}
	return nil
}

// generating returns the folders with a //go:generate line that may make one of these files: their own, and those above.
func (r *revision) generating(v variant.Variant, ignored []string) []string {
	var dirs []string
	for _, pkg := range v.Project.Own {
		below := func(name string) bool { return tree.Within(pkg.Dir, filepath.Join(r.root, name)) }
		if !tree.Within(r.root, pkg.Dir) || r.isLinked(pkg.Dir) {
			continue // it is the user's own
		}
		if slices.ContainsFunc(ignored, below) && strings.Contains(sourceOf(v, pkg.Dir, goFiles(pkg.Dir)), "//go:generate") {
			dirs = append(dirs, pkg.Dir)
		}
	}
	return dirs
}

// generate removes the ignored files, and runs go generate in dirs to make them again.
func (r *revision) generate(ctx context.Context, p *project.Project, dirs, ignored []string) error {
	if err := r.withhold(ignored); err != nil {
		return err
	}
	// A generator may write beside the repository, or install a tool. Neither must reach the user's files.
	r.unlinkParents()
	bin := p.Go.Scratch.Path("bin")
	cmd := p.Go.Cmd(gotool.Call{
		Args: slices.Concat([]string{"generate"}, p.Flags, dirs), Timeout: generateTimeout,
		Env: []string{"GOBIN=" + bin, "PATH=" + bin + string(filepath.ListSeparator) + p.Go.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + r.base},
	})
	cmd.Unset = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return err
	}
	if res.TimedOut {
		r.failure = fmt.Sprintf("go generate did not end within %v", generateTimeout)
	} else if !res.OK() {
		r.failure = "go generate failed:\n" + res.Output()
	}
	return errors.Join(r.shareUnmade(ignored), r.linkParents())
}

// goFiles has those too that build constraints leave out, as "//go:build generate" does.
func goFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*.go")
	return names
}

var generatedBy = regexp.MustCompile(`(?m)^// Code generated (by )?\S+`)

// madeBy tells apart the files of a folder by the generator that they name; it is empty for one that names none.
func (r *revision) madeBy(name string) string {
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
		if exists(file) {
			ran[r.madeBy(name)] = r.madeBy(name) != ""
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
func (m *maker) checkShared(ctx context.Context, r, new *revision) error {
	if len(r.shared) == 0 {
		return nil
	}
	var reason string
	if i := slices.IndexFunc(m.Files, func(name string) bool { return m.mayBeSourceOf(r, new, name) }); i >= 0 {
		reason = "that may be made from " + m.Files[i] + ", which differs between the sides"
	} else if new.commit == "" && !slices.ContainsFunc(m.measured(), m.Reaches) {
		reason = "nothing else that is built differs between the sides"
	} else {
		m.warn("Both sides are built from the working tree's %s, which git ignores.", report.Some(r.shared))
		return m.noteUnseen(ctx, r, new)
	}
	return problem.New("the build needs %s, which git ignores: only the working tree's version is known, and %s", report.Some(r.shared), reason).Showing(r.failure).
		Advise("Nothing was measured. Commit what is generated, or have a //go:generate line make it, in its package or one above. %s", useBinaries)
}

// noteUnseen lists the shared files that were written after r's commit, since an edit to those is part of the change.
func (m *maker) noteUnseen(ctx context.Context, r, new *revision) error {
	if new.commit != "" {
		return nil // the working tree's files are part of neither side
	}
	committed, err := r.repo.CommitTime(ctx, r.commit)
	for _, name := range r.shared {
		// A commit's time is in whole seconds. Vendored files are made from go.mod, which is the same.
		written := modified(filepath.Join(r.origin, name)).Truncate(time.Second)
		if !written.Before(committed) && !inVendor(name) {
			m.Unseen = append(m.Unseen, name)
		}
	}
	return err
}

// mayBeSourceOf reports whether a changed file may have gone into the making of one that r shares.
func (m *maker) mayBeSourceOf(r, new *revision, name string) bool {
	isTest := strings.HasSuffix(name, "_test.go") || inTestdata(name)
	if isTest || isProse(name) {
		return false
	}
	if !isGo(name) {
		return true
	}
	// Most Go files are only compiled. One may be a generator, the original of
	// a vendored copy, or hold the types that generated code is made for.
	p := m.Variants[New].Project
	pkg := p.PackageOf(p.Abs(name))
	isLibrary := pkg != nil && pkg.Name != "main"
	for _, shared := range r.shared {
		// What was written before the edit was not made from it.
		if modified(filepath.Join(r.origin, shared)).Before(modified(filepath.Join(r.origin, m.fromRoot(new, name)))) {
			continue
		}
		if !isLibrary || !m.isInput(name) {
			return true
		}
		owner := p.PackageOf(filepath.Join(new.root, shared))
		if owner != nil && (owner == pkg || slices.Contains(owner.Deps, pkg.ImportPath)) {
			return true
		}
	}
	return false
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
