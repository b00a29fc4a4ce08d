package sides

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gitrev"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/redact"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// fromWorkingTree makes the new side from the working tree with Patch, Env and Flags.
func (m *maker) fromWorkingTree(ctx context.Context) error {
	with := slices.Concat([]string{m.PatchName}, redact.Env(m.Env), redact.Flags(m.Flags))
	m.Names = [2]string{workingTree, workingTree + " with " + strings.TrimSpace(strings.Join(with, " "))}
	m.Everywhere = len(m.Env)+len(m.Flags) > 0
	buildEnv, runEnv, err := splitEnv(m.Env)
	if err != nil {
		return err
	}
	if m.Variants[Old], err = m.openWorkingTree(ctx); err != nil {
		return err
	}
	m.Variants[New] = m.Variants[Old]
	if len(buildEnv)+len(m.Flags) > 0 {
		inPlace := project.Move{Go: m.Go, From: m.Go.Dir, To: m.Go.Dir}
		if m.Variants[New].Project, err = inPlace.Open(ctx, buildEnv, slices.Concat(m.BuildFlags, m.Flags), m.Patterns); err != nil {
			return fmt.Errorf("on the new side, %w", err)
		}
	}
	if m.Patch != "" {
		err = m.applyPatch(ctx, buildEnv)
	}
	m.Variants[New].RunEnv = runEnv
	return err
}

// splitEnv tells the settings of the toolchain from those of the running program.
func splitEnv(env []string) (build, run []string, err error) {
	for _, entry := range env {
		key, _, ok := strings.Cut(entry, "=")
		switch {
		case !ok || key == "":
			// It is not repeated, since it may be a secret that lost its name.
			return nil, nil, problem.New("a value of -env is not KEY=VALUE").Try("pitstop compare -env GOGC=400")
		case slices.Contains([]string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG", "GOTRACEBACK"}, key):
			run = append(run, entry)
		case strings.HasPrefix(key, "GO"), strings.HasPrefix(key, "CGO_"), slices.Contains([]string{"PATH", "CC", "CXX"}, key):
			build = append(build, entry)
		default:
			run = append(run, entry)
		}
	}
	return build, run, nil
}

// applyPatch uses an overlay where the patch only edits Go files, and otherwise a copy of the tree.
func (m *maker) applyPatch(ctx context.Context, env []string) error {
	patch, err := gitrev.ReadPatch(ctx, m.Patch, m.Go.Dir, m.Go.Scratch)
	if err != nil {
		return err
	}
	old := m.Variants[Old]
	if m.inputs[Old], err = readInputs(ctx, old, project.ImportPaths(old.Project.Named)); err != nil {
		return err
	}
	done, err := m.patchInOverlay(ctx, patch)
	if err == nil && !done {
		err = m.patchInCopy(ctx, patch, env)
	}
	if err == nil {
		m.findReach()
	}
	return err
}

func (m *maker) readPatchedInputs(ctx context.Context) (err error) {
	v := m.Variants[New]
	if m.inputs[New], err = readInputs(ctx, v, project.ImportPaths(v.Project.Named)); err != nil {
		return fmt.Errorf("with the patch, %w", err)
	}
	return nil
}

// patchInOverlay reports false if an overlay cannot hold the patch.
func (m *maker) patchInOverlay(ctx context.Context, patch *gitrev.Patch) (bool, error) {
	p := m.Variants[New].Project
	if len(p.Overlay) > 0 {
		return false, nil // the patch may edit a file that the user's own overlay hides, or puts elsewhere
	}
	stage, err := m.Go.Scratch.Mkdir("patched")
	if err != nil {
		return false, err
	}
	for _, name := range patch.Files {
		path := filepath.Join(patch.Base, name)
		text, err := os.ReadFile(path)
		if err != nil || !isGo(name) || p.PackageOf(path) == nil {
			return false, nil
		}
		if err := variant.WriteFile(filepath.Join(stage, name), text); err != nil {
			return false, err
		}
	}
	if err := patch.Apply(ctx, stage); err != nil {
		return false, err
	}
	files := map[string][]byte{}
	for _, name := range patch.Files {
		if files[filepath.Join(patch.Base, name)], err = os.ReadFile(filepath.Join(stage, name)); err != nil {
			return false, nil // the patch deletes it
		}
	}

	m.Variants[New] = m.Variants[New].With(files)
	if err := m.readPatchedInputs(ctx); err != nil {
		return false, err
	}
	// An overlay goes by a file's name, so it misses one that the build reaches through a link.
	for path := range m.inputs[New].files {
		if real, _ := filepath.EvalSymlinks(path); real != path && files[real] != nil {
			return false, nil
		}
	}
	for _, name := range patch.Files {
		if path := filepath.Join(patch.Base, name); !m.sameFile(path, path, false) {
			m.Files = append(m.Files, p.Rel(path))
		}
	}
	return true, nil
}

func (m *maker) patchInCopy(ctx context.Context, patch *gitrev.Patch, env []string) error {
	// The copy holds the project, the folder that the patch starts from, and the user's folder.
	origin := m.Variants[Old].Project.Root
	for _, dir := range []string{patch.Base, m.Go.Dir} {
		if tree.Within(dir, origin) {
			origin = dir
		}
	}
	contents, tooLarge := tree.ReadToCopy(origin)
	if tooLarge != nil {
		return tooLarge.Advise("Commit the patch on a branch, and compare revisions.")
	}
	s, err := newStandIn(m.Go, origin)
	if err != nil {
		return err
	}
	if err := contents.Copy(origin, s.root); err != nil {
		return err
	}
	if err := patch.Apply(ctx, rebase(patch.Base, origin, s.root)); err != nil {
		return err
	}
	if err := s.redirectLinks(); err != nil {
		return err
	}
	if m.Variants[New], err = s.open(ctx, env, slices.Concat(m.BuildFlags, m.Flags), m.Patterns); err != nil {
		return fmt.Errorf("with the patch, %w", err)
	}
	if err := m.readPatchedInputs(ctx); err != nil {
		return err
	}
	if err := s.check(m.inputs[New], nil); err != nil {
		return fmt.Errorf("with the patch, %w", err)
	}
	m.noteDifferences(itself(origin), s, ".")
	return nil
}
