package compare

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gitrev"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A change is two sides and what differs between them.
type change struct {
	sides measure.Sides
	names [2]string
	// files lists what differs, relative to the projects' roots.
	files []string
	// everywhere is set where something differs that every package feels, such as a build flag.
	everywhere bool
	// named is set where the user chose the packages.
	named bool
}

func (ch *change) project(side int) *project.Project { return ch.sides[side].Variant.Project }

func (c *comparison) openChange(ctx context.Context, revisions, patterns []string) (*change, error) {
	ch := &change{named: len(patterns) > 0}
	if c.altersTree() {
		return ch, c.alterTree(ctx, ch, patterns)
	}
	return ch, c.checkOut(ctx, ch, revisions, patterns)
}

// checkOut makes the sides from one or two revisions.
func (c *comparison) checkOut(ctx context.Context, ch *change, revisions, patterns []string) error {
	here, err := gotool.Find(ctx, c.Dir, nil, c.Scratch)
	if err != nil {
		return err
	}
	repo, err := gitrev.Open(ctx, here.Dir, c.Scratch)
	if err != nil {
		return err
	}
	commits, err := resolve(ctx, repo, revisions, &ch.names)
	if err != nil {
		return err
	}
	roots := [2]string{repo.Root, repo.Root}
	for _, side := range []int{measure.New, measure.Old} {
		if commits[side] != "" {
			c.Progress.Step("reading %s", ch.names[side])
			if roots[side], err = c.standIn(repo.Root); err != nil {
				return err
			}
			warnings, err := repo.Export(ctx, commits[side], roots[side])
			if err != nil {
				return err
			}
			c.Report.Warnings = append(c.Report.Warnings, warnings...)
		}
		p, err := c.openAt(ctx, here, repo.Root, roots[side], nil, patterns)
		if err != nil && side == measure.Old && ch.named {
			p, err = c.openAt(ctx, here, repo.Root, roots[side], nil, nil) // a named package may be new
		}
		if err != nil {
			return fmt.Errorf("in %s, %w", ch.names[side], err)
		}
		ch.sides[side] = measure.NewSide(variant.Of(p))
	}
	c.Project = ch.project(measure.New)
	suspects, err := repo.MayDiffer(ctx, commits[measure.Old], commits[measure.New])
	ch.noteDifferences(roots, suspects)
	return err
}

// resolve returns the sides' commits; an empty one is the working tree.
func resolve(ctx context.Context, repo *gitrev.Repo, revisions []string, names *[2]string) (commits [2]string, err error) {
	sinceFork := false
	if len(revisions) == 0 {
		revisions = []string{"HEAD"}
	} else if from, to, isRange := strings.Cut(revisions[0], ".."); isRange && len(revisions) == 1 && from != "" {
		to, sinceFork = strings.CutPrefix(to, ".")
		if revisions = []string{from, to}; to == "" {
			revisions[1] = "HEAD"
		}
	}
	names[measure.New] = "the working tree"
	for side, revision := range revisions {
		if commits[side], err = repo.Resolve(ctx, revision); err != nil {
			return commits, err
		}
		names[side] = fmt.Sprintf("%s (%.8s)", revision, commits[side])
	}
	if sinceFork {
		commits[measure.Old], err = repo.MergeBase(ctx, commits[measure.Old], commits[measure.New])
		names[measure.Old] = fmt.Sprintf("the fork from %s (%.8s)", revisions[measure.Old], commits[measure.Old])
	}
	return commits, err
}

// standIn makes an empty folder for another version of the tree at root.
func (c *comparison) standIn(root string) (string, error) {
	// As far up as a workspace or a replace line is likely to reach.
	const parents = 3
	base, err := c.Scratch.Mkdir("tree")
	if err != nil {
		return "", err
	}
	return tree.StandIn(base, root, parents)
}

// openAt opens the project in the tree at to, as if that were the user's tree at from.
func (c *comparison) openAt(ctx context.Context, here *gotool.Tool, from, to string, env, patterns []string) (*project.Project, error) {
	return project.Move{Go: here, From: from, To: to}.Open(ctx, env, slices.Concat(c.BuildFlags(), c.Flags), patterns)
}

// noteDifferences keeps those of the suspects, paths within the two roots, that do differ.
func (ch *change) noteDifferences(roots [2]string, suspects []string) {
	for _, name := range suspects {
		old, new := filepath.Join(roots[measure.Old], name), filepath.Join(roots[measure.New], name)
		if isDir(old) || isDir(new) { // a submodule
			var inside []string
			for _, entry := range tree.Read(old, tree.MaxFiles).ChangedSince(tree.Read(new, tree.MaxFiles)) {
				if !isDir(filepath.Join(old, entry)) && !isDir(filepath.Join(new, entry)) {
					inside = append(inside, filepath.Join(name, entry))
				}
			}
			ch.noteDifferences(roots, inside)
		} else if tree.Digest(old) != tree.Digest(new) {
			ch.files = append(ch.files, ch.project(measure.New).Rel(new))
		}
	}
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
