package compare

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gitrev"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// alterTree makes the new side from the working tree with -patch, -env and -flags.
func (c *comparison) alterTree(ctx context.Context, ch *change, patterns []string) error {
	p, err := c.Open(ctx, patterns)
	if err != nil {
		return err
	}
	buildEnv, runEnv, err := c.splitEnv()
	if err != nil {
		return err
	}
	old, next := measure.NewSide(variant.Of(p)), variant.Of(p)
	ch.sides[measure.Old], ch.everywhere = old, len(c.Env)+len(c.Flags) > 0
	if len(buildEnv)+len(c.Flags) > 0 {
		if next.Project, err = c.openAt(ctx, p.Go, p.Root, p.Root, buildEnv, patterns); err != nil {
			return fmt.Errorf("on the new side, %w", err)
		}
	}
	if c.Patch != "" {
		if next, err = c.applyPatch(ctx, ch, next, buildEnv); err != nil {
			return err
		}
	}
	next.RunEnv = runEnv
	ch.sides[measure.New] = measure.NewSide(next)
	if c.Patch == "" && len(buildEnv)+len(c.Flags) == 0 {
		ch.sides[measure.New] = old.WithRunEnv(runEnv...)
	}
	with := slices.Concat([]string{c.Patch}, hideValues(c.Env), c.Flags)
	ch.names = [2]string{"the working tree", "the working tree with " + strings.TrimSpace(strings.Join(with, " "))}
	return nil
}

// hideValues keeps what may be a secret out of the report. Go's own settings are not.
func hideValues(env []string) []string {
	shown := slices.Clone(env)
	for i, entry := range env {
		key, value, _ := strings.Cut(entry, "=")
		secret := slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASS", "KEY", "AUTH"}, func(word string) bool { return strings.Contains(strings.ToUpper(key), word) })
		if secret || strings.Contains(value, "@") && strings.Contains(value, "://") {
			shown[i] = key + "=..."
		}
	}
	return shown
}

// splitEnv tells the settings of the toolchain from those of the running program.
func (c *comparison) splitEnv() (build, run []string, err error) {
	for _, entry := range c.Env {
		switch key, _, ok := strings.Cut(entry, "="); {
		case !ok || key == "":
			return nil, nil, problem.New("-env is %q, which is not KEY=VALUE", entry).Try("pitstop compare -env GOGC=400")
		case key == "GOMAXPROCS" && len(c.CPUs) > 0:
			return nil, nil, problem.New("-cpu sets GOMAXPROCS on both sides, so -env %s would change nothing", entry).Advise("Give one or the other.")
		case slices.Contains([]string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG", "GOTRACEBACK"}, key):
			run = append(run, entry)
		case strings.HasPrefix(key, "GO") || strings.HasPrefix(key, "CGO_") || slices.Contains([]string{"PATH", "CC", "CXX"}, key):
			build = append(build, entry)
		default:
			run = append(run, entry)
		}
	}
	return build, run, nil
}

// applyPatch uses an overlay where the patch only edits Go files, and otherwise a copy of the tree.
func (c *comparison) applyPatch(ctx context.Context, ch *change, v variant.Variant, env []string) (variant.Variant, error) {
	p := v.Project
	patch, err := gitrev.ReadPatch(ctx, c.Path(c.Patch), p.Go.Dir, c.Scratch)
	if err != nil {
		return v, err
	}
	onlyEdits := true
	for _, name := range patch.Files {
		path := filepath.Join(patch.Base, name)
		_, err := os.Stat(path)
		onlyEdits = onlyEdits && err == nil && p.PackageOf(path) != nil && strings.HasSuffix(name, ".go")
		ch.files = append(ch.files, p.Rel(path))
	}
	if onlyEdits {
		files, err := c.patchedFiles(ctx, patch)
		if err != nil || files != nil {
			return v.With(files), err
		}
	}
	root := p.Root
	if tree.Within(patch.Base, root) {
		root = patch.Base
	}
	contents, tooLarge := tree.ReadToCopy(root)
	if tooLarge != nil {
		return v, tooLarge.Advise("Commit the patch on a branch, and compare revisions.")
	}
	copied, err := c.standIn(root)
	if err != nil {
		return v, err
	}
	rel, _ := filepath.Rel(root, patch.Base)
	if err := contents.Copy(root, copied); err != nil {
		return v, err
	}
	if err := patch.Apply(ctx, filepath.Join(copied, rel)); err != nil {
		return v, err
	}
	if v.Project, err = c.openAt(ctx, p.Go, root, copied, env, p.Patterns); err != nil {
		return v, fmt.Errorf("with the patch, %w", err)
	}
	return v, nil
}

// patchedFiles returns the new text of the patch's files; nil if it deletes one.
func (c *comparison) patchedFiles(ctx context.Context, patch *gitrev.Patch) (map[string][]byte, error) {
	stage, err := c.Scratch.Mkdir("patched")
	if err != nil {
		return nil, err
	}
	for _, name := range patch.Files {
		data, err := os.ReadFile(filepath.Join(patch.Base, name))
		if err == nil {
			err = variant.WriteFile(filepath.Join(stage, name), data)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := patch.Apply(ctx, stage); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range patch.Files {
		if files[filepath.Join(patch.Base, name)], err = os.ReadFile(filepath.Join(stage, name)); err != nil {
			return nil, nil
		}
	}
	return files, nil
}
