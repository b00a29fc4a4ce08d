package testdir

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// upwards finds the dots and the x in ../../x and in filepath.Join("..", "x").
var upwards = regexp.MustCompile(`((?:\.\.(?:/|/?",\s*"))+)(\.?[\w-][\w.-]*)`)

// choose decides what is copied: the user's modules, their repository, and what their source names outside.
func (c *Copy) choose(ctx context.Context) {
	root := c.project.Root
	c.files.Add(root)
	if work := c.project.Go.GOWORK; filepath.IsAbs(work) {
		c.files.Add(work)
	}
	c.scanFile(filepath.Join(root, "go.mod")) // its replace lines, for tests that run go
	for _, pkg := range c.project.Own {
		if pkg.Module != nil && pkg.Module.Dir != "" {
			c.files.Add(pkg.Module.Dir)
		}
		for _, name := range slices.Concat(pkg.GoFiles, pkg.TestGoFiles, pkg.XTestGoFiles) {
			c.scanFile(filepath.Join(pkg.Dir, name))
		}
	}
	for dir := root; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			c.addRepository(ctx, dir)
			break
		}
	}
}

func (c *Copy) scanFile(path string) {
	source, _ := c.variant.ReadFile(path)
	c.namesRoot = c.namesRoot || filepath.Ext(path) == ".go" && bytes.Contains(source, []byte(c.usersRoot()))
	if bytes.Contains(source, []byte("runtime.Caller(0)")) {
		c.locators = append(c.locators, path)
	}
	for _, match := range upwards.FindAllStringSubmatch(string(source), -1) {
		up := strings.Repeat("../", strings.Count(match[1], ".."))
		for _, from := range []string{filepath.Dir(path), c.project.Root} {
			// At the top of the disk, as in ../../../etc/passwd, it is a test's bad input and not its data.
			if dir := filepath.Join(from, up); filepath.Dir(dir) != dir {
				c.files.Add(filepath.Join(dir, match[2]))
			}
		}
	}
}

// addRepository adds only what git tracks, since the repository may be a home folder.
func (f *folder) addRepository(ctx context.Context, top string) {
	f.files.Add(filepath.Join(top, ".git"))
	var tracked strings.Builder
	// Where git does not work, it does not for the tests either.
	proc.Run(ctx, proc.Cmd{Path: "git", Args: []string{"ls-files", "-z"}, Dir: top, Stdout: &tracked, Timeout: time.Minute})
	for name := range strings.SplitSeq(tracked.String(), "\x00") {
		if path := filepath.Join(top, name); name != "" && !tree.Within(f.project.Root, path) {
			f.files.Add(path)
		}
	}
}
