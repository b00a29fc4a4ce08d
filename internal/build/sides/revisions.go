package sides

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gitrev"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

const workingTree = "the working tree"

// A revision is one side of a comparison in a git repository.
type revision struct {
	*standIn
	repo    *gitrev.Repo
	working *gitrev.WorkingTree
	commit  string // empty for the working tree

	// omit chooses the files of the commit that are left out.
	omit    func(name string) bool
	tracked map[string]bool
	gaps    []gitrev.Gap
	// links holds the links to large ignored files and folders of the user's.
	links []string
	// withheld holds the untracked files that this side does without, by path from the root.
	withheld map[string]bool
	// vendors holds the ignored vendor folders. They may have been edited, or hold copies
	// of the new code, so they are lent only where the commit's own modules cannot be had.
	vendors     []string
	lendVendors bool
	// shared holds the ignored files that it is built from, which are the working tree's.
	shared []string
	// failure is the output of the generators that failed to make those again.
	failure string
}

func newRevision(repo *gitrev.Repo, working *gitrev.WorkingTree, commit string) *revision {
	r := &revision{standIn: itself(repo.Root), repo: repo, working: working, commit: commit, gaps: working.Gaps, withheld: map[string]bool{}}
	for _, name := range working.Ignored {
		if path.Base(name) == "vendor" && exists(filepath.Join(repo.Root, name, "modules.txt")) {
			r.vendors = append(r.vendors, name)
		}
	}
	return r
}

// fromRevisions makes the sides from one or two revisions.
func (m *maker) fromRevisions(ctx context.Context) error {
	repo, err := gitrev.Open(ctx, m.Go.Dir, m.Go.Scratch)
	if err != nil {
		return err
	}
	commits, err := m.resolve(ctx, repo)
	if err != nil {
		return err
	}
	working, err := repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	var revisions [2]*revision
	for _, side := range []int{New, Old} {
		revisions[side] = newRevision(repo, working, commits[side])
		// Beside a sparse working tree, a commit is just as sparse.
		revisions[side].omit = func(name string) bool { return commits[New] == "" && working.Hidden[name] }
		if err := m.makeRevision(ctx, side, revisions[side]); err != nil {
			return fmt.Errorf("in %s, %w", m.Names[side], err)
		}
	}
	m.noteDifferences(revisions[Old].standIn, revisions[New].standIn, ".")
	m.Files = slices.DeleteFunc(m.Files, func(name string) bool { return revisions[New].isIncidental(m.fromRoot(revisions[New], name)) })
	m.findReach()
	for side, r := range revisions {
		if err := cmp.Or(m.checkGaps(r, revisions[1-side], revisions[New]), m.checkShared(ctx, r, revisions[New])); err != nil {
			return fmt.Errorf("in %s, %w", m.Names[side], err)
		}
	}
	m.Warnings = slices.Compact(m.Warnings)
	if len(m.Revisions) > 0 && commits[New] == "" && len(working.Hidden) > 0 {
		m.warn("What your sparse checkout leaves out is not compared. To include it, name two revisions.")
	}
	for _, r := range revisions {
		// A test that fails for want of a repository would count as failing before the change too.
		if r.commit != "" && m.RunsTests {
			if err := repo.InitAt(ctx, r.commit, r.root); err != nil {
				return err
			}
		}
	}
	return nil
}

// isIncidental reports whether the new side has or lacks a file only because of how it is checked out.
func (r *revision) isIncidental(name string) bool {
	if r.commit == "" && r.working.Hidden[name] {
		return true
	}
	return slices.ContainsFunc(r.vendors, func(vendor string) bool { return strings.HasPrefix(name, vendor+"/") })
}

// fromRoot turns a name as Files has it into a path from the repository's root.
func (m *maker) fromRoot(new *revision, name string) string {
	return new.name(m.Variants[New].Project.Abs(name))
}

// name returns a file's path from the root, as git spells it.
func (r *revision) name(path string) string { return filepath.ToSlash(rebase(path, r.root, ".")) }

// resolve names the sides and returns their commits; an empty one is the working tree.
func (m *maker) resolve(ctx context.Context, repo *gitrev.Repo) (commits [2]string, err error) {
	revisions, sinceFork := m.Revisions, false
	if len(revisions) == 0 {
		revisions = []string{"HEAD"}
	}
	if from, to, isRange := strings.Cut(revisions[0], ".."); isRange && len(revisions) == 1 {
		to, sinceFork = strings.CutPrefix(to, ".")
		revisions = []string{cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")}
	}
	m.Names[New] = workingTree
	for side, revision := range revisions {
		if commits[side], err = repo.Resolve(ctx, revision); err != nil {
			return commits, err
		}
		m.Names[side] = fmt.Sprintf("%s (%.8s)", revision, commits[side])
	}
	if sinceFork {
		commits[Old], err = repo.MergeBase(ctx, revisions[Old], revisions[New])
		m.Names[Old] = fmt.Sprintf("the fork from %s (%.8s)", revisions[Old], commits[Old])
	}
	return commits, err
}

// makeRevision writes a side out, and sees to it that it is built from its own files.
func (m *maker) makeRevision(ctx context.Context, side int, r *revision) (err error) {
	if r.commit == "" {
		return r.blameGap(m.load(ctx, side, r))
	}
	m.Progress.Step("reading %s", m.Names[side])
	if r.standIn, err = newStandIn(m.Go, r.repo.Root); err != nil {
		return err
	}
	complaints, err := m.load(ctx, side, r)
	failed := err != nil || complaints != ""
	if failed && len(r.working.Hidden)+len(r.vendors) > 0 {
		// The commit may need packages that the sparse checkout leaves out, or that only a vendor folder has.
		r.lendVendors = true
		sparse := r.omit
		r.omit = func(name string) bool { return sparse(name) && exists(filepath.Join(r.origin, path.Dir(name))) }
		complaints, err = m.load(ctx, side, r)
	}
	if err := r.blameGap(complaints, err); err != nil {
		return err
	}
	if lent := m.lentInputs(side, r); len(lent) > 0 {
		if err := m.takeBack(ctx, side, r, lent); err != nil {
			return err
		}
	}
	return r.check(m.inputs[side], r.links)
}

// load writes the side's files, opens its project and lists its inputs. It
// returns what the go command says of the packages that it cannot load.
func (m *maker) load(ctx context.Context, side int, r *revision) (complaints string, err error) {
	var v variant.Variant
	if r.commit == "" {
		v, err = m.openWorkingTree(ctx)
	} else {
		v, err = m.openCommit(ctx, side, r)
	}
	if err != nil {
		return "", err
	}
	m.Variants[side] = v
	named := project.ImportPaths(m.Variants[New].Project.Named)
	named = slices.DeleteFunc(named, func(importPath string) bool { return v.Project.Package(importPath) == nil })
	if m.inputs[side], err = readInputs(ctx, v, named); err != nil {
		return "", err
	}
	for _, pkg := range m.built(side) {
		if pkg.Error != nil {
			complaints += pkg.Error.Err + "\n"
		}
	}
	return complaints, nil
}

func (m *maker) openCommit(ctx context.Context, side int, r *revision) (variant.Variant, error) {
	if err := r.write(ctx); err != nil {
		return variant.Variant{}, err
	}
	v, err := r.open(ctx, nil, m.BuildFlags, m.Patterns)
	if err != nil && side == Old && len(m.Patterns) > 0 {
		return r.open(ctx, nil, m.BuildFlags, nil) // a named package may be new
	}
	return v, err
}

// write puts the commit's files in the stand-in, and lends it what git does not track.
func (r *revision) write(ctx context.Context) error {
	if err := r.unlink(); err != nil {
		return err
	}
	export, err := r.repo.Export(ctx, r.commit, r.root, r.omit)
	if err != nil {
		return err
	}
	r.tracked, r.gaps = export.Tracked, export.Gaps
	if err := r.lendAll(); err != nil {
		return err
	}
	return r.redirectLinks()
}

// blameGap returns the error of a gap that the go command complains of, or else err.
func (r *revision) blameGap(complaints string, err error) error {
	noPackages := false // they may all lie in the gap
	if failure, ok := errors.AsType[*problem.Error](err); ok {
		complaints, noPackages = failure.Evidence, strings.Contains(failure.Cause, "matches no Go packages")
	}
	for _, gap := range r.gaps {
		names := regexp.MustCompile(`[/ ]` + regexp.QuoteMeta(path.Base(gap.Path)) + `[/\\:;\s]`)
		if noPackages || names.MatchString(complaints) {
			return gap.Err.Showing(complaints)
		}
	}
	return err
}

// checkGaps fails if a package may depend on a part of r that is missing.
func (m *maker) checkGaps(r, other, new *revision) error {
	p := m.Variants[New].Project
	for _, gap := range r.gaps {
		same := func(g gitrev.Gap) bool { return g.Path == gap.Path && g.Commit == gap.Commit }
		if gap.Commit != "" && slices.ContainsFunc(other.gaps, same) {
			continue // both sides do without the same submodule
		}
		name := p.Rel(filepath.Join(new.root, gap.Path))
		for _, in := range m.inputs {
			for path := range in.files {
				if tree.Within(in.Project.Abs(name), path) {
					return gap.Err
				}
			}
		}
		for _, pkg := range m.measured() {
			if m.mayRead(pkg, []string{name}) {
				return gap.Err
			}
		}
		m.warn("%s is left out of the comparison: %s. No package here is built from it.", gap.Path, gap.Err.Cause)
		m.Files = append(m.Files, name)
	}
	return nil
}
