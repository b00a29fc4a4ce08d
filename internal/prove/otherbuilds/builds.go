package otherbuilds

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
)

type platform struct{ os, arch string }

// usual are the platforms whose types and constants differ most from each other.
var usual = []platform{{"linux", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"linux", "386"}}

// rare are tried only for a file that none of the usual ones builds.
var rare = []platform{
	{"linux", "arm64"}, {"linux", "arm"}, {"darwin", "amd64"}, {"windows", "386"}, {"windows", "arm64"}, {"freebsd", "amd64"}, {"netbsd", "amd64"},
	{"openbsd", "amd64"}, {"dragonfly", "amd64"}, {"solaris", "amd64"}, {"illumos", "amd64"}, {"aix", "ppc64"}, {"plan9", "amd64"}, {"js", "wasm"},
	{"wasip1", "wasm"}, {"android", "arm64"}, {"ios", "arm64"}, {"linux", "ppc64le"}, {"linux", "ppc64"}, {"linux", "s390x"}, {"linux", "riscv64"},
	{"linux", "loong64"}, {"linux", "mips"}, {"linux", "mipsle"}, {"linux", "mips64"}, {"linux", "mips64le"},
}

// A config is one build of the module.
type config struct {
	platform
	tags []string
}

func hostOf(v variant.Variant) platform { return platform{v.Project.Go.GOOS, v.Project.Go.GOARCH} }

func (b config) name(v variant.Variant) string {
	var words []string
	if b.platform != hostOf(v) || len(b.tags) == 0 {
		words = append(words, b.os+"/"+b.arch)
	}
	if len(b.tags) > 0 {
		words = append(words, "-tags "+strings.Join(b.tags, ","))
	}
	return strings.Join(words, " ")
}

// has reports whether the build includes a file. It has no cgo, unless that is one of its tags.
func (b config) has(v variant.Variant, path string) bool {
	c := build.Context{GOOS: b.os, GOARCH: b.arch, Compiler: "gc", BuildTags: b.tags, ReleaseTags: build.Default.ReleaseTags, ToolTags: experiments}
	c.OpenFile = func(path string) (io.ReadCloser, error) {
		data, err := v.ReadFile(path)
		return io.NopCloser(bytes.NewReader(data)), err
	}
	matches, _ := c.MatchFile(filepath.Split(path))
	return matches
}

// experiments are the toolchain's defaults, by which the standard library chooses among its own files.
var experiments = slices.DeleteFunc(slices.Clone(build.Default.ToolTags), func(tag string) bool { return !strings.HasPrefix(tag, "goexperiment.") })

// goFiles lists the Go files of a folder, as a variant has it.
func goFiles(v variant.Variant, dir string) []string {
	exists := map[string]bool{}
	entries, _ := os.ReadDir(dir) // a folder that only the change has is not on disk
	for _, entry := range entries {
		exists[filepath.Join(dir, entry.Name())] = !entry.IsDir()
	}
	for path, data := range v.Files {
		if filepath.Dir(path) == dir {
			exists[path] = data != nil
		}
	}
	maps.DeleteFunc(exists, func(path string, is bool) bool { return !is || filepath.Ext(path) != ".go" })
	return slices.Sorted(maps.Keys(exists))
}

// buildsOf returns builds that together have every file that the loaded one leaves out.
func buildsOf(v variant.Variant, pkgs []*gotool.Package) (builds []config) {
	seen := map[string]bool{}
	for _, pkg := range pkgs {
		for _, path := range append([]string{pkg.ImportPath}, pkg.Deps...) {
			own := v.Project.Package(path)
			if own == nil || seen[path] {
				continue
			}
			seen[path] = true
			if slices.ContainsFunc(own.Imports, differsBySystem) {
				builds = withUsual(builds, hostOf(v))
			}
			builds = withFilesOf(builds, v, own)
		}
	}
	return builds
}

func differsBySystem(importPath string) bool {
	return importPath == "syscall" || importPath == "unsafe" || strings.HasPrefix(importPath, "golang.org/x/sys/")
}

func withUsual(builds []config, host platform) []config {
	for _, p := range usual {
		if p != host && !slices.ContainsFunc(builds, func(b config) bool { return b.platform == p }) {
			builds = append(builds, config{platform: p})
		}
	}
	return builds
}

func withFilesOf(builds []config, v variant.Variant, pkg *gotool.Package) []config {
	for _, path := range goFiles(v, pkg.Dir) {
		isCovered := slices.ContainsFunc(builds, func(b config) bool { return b.has(v, path) })
		if isCovered || slices.Contains(pkg.AllGoFiles(), filepath.Base(path)) {
			continue
		}
		if b, ok := buildWith(v, path); ok {
			builds = append(builds, b)
		}
	}
	return builds
}

// mostTags bounds the search for a file's build.
const mostTags = 6

// buildWith returns a build that has a file: on the user's own platform if it can, and with few tags.
func buildWith(v variant.Variant, path string) (config, bool) {
	tags := tagsIn(v, path)
	tags = tags[:min(len(tags), mostTags)]
	platforms := slices.Concat([]platform{hostOf(v)}, usual, rare)
	for set := range 1 << len(tags) {
		var b config
		for i, tag := range tags {
			if set&(1<<i) != 0 {
				b.tags = append(b.tags, tag)
			}
		}
		for _, b.platform = range platforms {
			if b.has(v, path) {
				return b, true
			}
		}
	}
	return config{}, false
}

// tagsIn lists the tags in a file's constraint that -tags would set.
func tagsIn(v variant.Variant, path string) (tags []string) {
	data, _ := v.ReadFile(path) // what cannot be read is in no build
	header, _, _ := strings.Cut(string(data), "\npackage ")
	for line := range strings.Lines(header) {
		expr, err := constraint.Parse(strings.TrimSpace(line))
		if err != nil {
			continue
		}
		expr.Eval(func(tag string) bool {
			if isCustom(tag) && !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
			return false
		})
	}
	return tags
}

func isCustom(tag string) bool {
	if slices.Contains([]string{"ignore", "unix", "gc", "gccgo"}, tag) || strings.HasPrefix(tag, "go1.") {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(usual, rare), func(p platform) bool { return p.os == tag || p.arch == tag })
}
