package testdir

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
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
