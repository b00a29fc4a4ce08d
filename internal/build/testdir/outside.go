package testdir

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// Missed returns what a package's tests looked for outside the module, and found
// missing only because they ran in the copy. log is what -test.testlogfile wrote.
// The paths are relative to the package's folder.
func (c *Copy) Missed(pkg *gotool.Package, log string) []string {
	var missed []string
	dir := c.Dir(pkg)
	for line := range strings.Lines(log) {
		verb, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if verb == "chdir" {
			dir = path
		}
		if verb != "open" && verb != "stat" {
			continue
		}
		real := filepath.FromSlash(c.Unlocated(filepath.ToSlash(path)))
		if tree.Within(c.project.Root, real) || exists(path) {
			continue
		}
		if rel, err := filepath.Rel(pkg.Dir, real); err == nil && exists(real) {
			missed = append(missed, rel)
		}
	}
	slices.Sort(missed)
	return slices.Compact(missed)
}

// Cover returns cmd such that an absolute path into the user's tree leads into the copy, where the system allows
// that. It takes a user namespace, in which some tests would fail, so it is done only where such a path is in sight.
func (c *Copy) Cover(ctx context.Context, cmd proc.Cmd) proc.Cmd {
	c.scan.Do(func() { c.choose(ctx) })
	root := c.usersRoot()
	// The copy and the binary would be hidden too.
	if c.inGOROOT() || tree.Within(root, c.files.Path(root)) {
		return cmd
	}
	namesRoot := func(entry string) bool {
		return strings.Contains(entry, root) && !namesFolderAnyway.MatchString(entry)
	}
	if !c.namesRoot && !slices.ContainsFunc(slices.Concat(os.Environ(), cmd.Env, cmd.Args), namesRoot) {
		return cmd
	}
	return confine.Covering(ctx, cmd, root, c.files.Path(c.project.Root))
}

// namesFolderAnyway matches what shells, CI services and the go command set, and pitstop's own paths.
var namesFolderAnyway = regexp.MustCompile(`^(_|PWD|OLDPWD|PATH|GO[A-Z]*|GITHUB_\w+|RUNNER_\w+|CI_\w+)=|` + scratch.Prefix)

func (f *folder) usersRoot() string { return cmp.Or(f.project.Origin, f.project.Root) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Supply adds paths that Missed gave to the copy, from the next Enter on. It returns those that are too large.
func (c *Copy) Supply(ctx context.Context, pkg *gotool.Package, paths []string) (tooLarge []string) {
	const mostFiles, mostBytes = 20_000, 256 << 20
	if len(paths) == 0 {
		return nil
	}
	c.scan.Do(func() { c.choose(ctx) })
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, rel := range paths {
		path := filepath.Join(pkg.Dir, rel)
		if below := tree.Read(path, mostFiles); below == nil || below.Size() > mostBytes {
			tooLarge = append(tooLarge, rel)
		} else {
			c.files.Add(path)
		}
	}
	if c.used != nil {
		c.used[pkg.Dir] = true // so that Enter resets the copy
	}
	return tooLarge
}
