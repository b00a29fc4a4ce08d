package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// foldersOf replaces each Go file among the patterns with its folder, and returns
// the files' absolute paths too. The go command would put them in a package of no module.
func foldersOf(dir string, patterns []string) (folders, files []string) {
	for _, pattern := range patterns {
		path := pattern
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		// An import path may end in .go too, as github.com/nats-io/nats.go does.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && strings.HasSuffix(path, ".go") {
			folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
			files = append(files, filepath.Join(folder, filepath.Base(path)))
			pattern, _ = filepath.Rel(dir, folder)
			if !IsRelative(pattern) {
				pattern = "./" + filepath.ToSlash(pattern)
			}
		}
		if !slices.Contains(folders, pattern) {
			folders = append(folders, pattern)
		}
	}
	return folders, files
}

// checkFiles refuses a file that is not built with the package in its folder, which would be other code than was meant.
func checkFiles(pkgs []*gotool.Package, files []string) error {
	for _, file := range files {
		isBuilt := slices.ContainsFunc(pkgs, func(pkg *gotool.Package) bool {
			return pkg.Dir == filepath.Dir(file) && slices.Contains(pkg.AllGoFiles(), filepath.Base(file))
		})
		if !isBuilt {
			return problem.New("%s is left out of the package in its folder, and pitstop builds whole packages", filepath.Base(file)).
				Advise("Give -tags if a build constraint hides it, or move it to a folder of its own.")
		}
	}
	return nil
}
