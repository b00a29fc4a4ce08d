// Package sites finds the calls in a package's tests that lead into the user's
// code, and builds the tests so that package tap sees them. The user's own
// functions are not changed, so their timing is true.
//
//	Parse(text)     →  pitstopTap.F1R2(site, Parse)(text)
//	desk.Greet(w)   →  pitstopTap.M1R0(site, (*Desk).Greet)(&desk)(w)
package sites

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A Site is a call in a test file.
type Site struct {
	tap.Site
	File string // absolute
	Line int
	// Func is the function or method that it names; nil for a func value.
	Func *types.Func
	// Skipped, unless it is empty, says why its calls cannot be seen.
	Skipped string

	edits []insertion
	// decls are what its new text needs at the end of the file, each of one line.
	decls []string
	// imports holds the names under which its new text imports packages, by path.
	imports map[string]string
}

// Tests are the test files of one package, with their sites.
type Tests struct {
	Sites []*Site
	pkg   *gotool.Package
	files []*file
	// types holds the names of the types that the package's own test files declare.
	types []string
	// noVariables is set once the list of package-level variables has failed to build.
	noVariables bool
}

// A Rewriter builds tests with their sites rewritten. The zero value is ready, and it is safe for concurrent use.
type Rewriter struct {
	mu sync.Mutex
	// found holds the sites of each version of some tests, which the variants of a project share.
	found map[testsKey]*Tests
}

type testsKey struct {
	project *project.Project
	pkg     string
	digest  [sha256.Size]byte
}

func keyOf(v variant.Variant, pkg *gotool.Package) testsKey {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(v.Files)) {
		if filepath.Dir(path) == pkg.Dir && strings.HasSuffix(path, "_test.go") {
			fmt.Fprintf(sum, "%q %q", path, v.Files[path])
		}
	}
	return testsKey{v.Project, pkg.ImportPath, [sha256.Size]byte(sum.Sum(nil))}
}

// Tests returns the sites of a package's tests, as Build has them. Do not change them.
func (r *Rewriter) Tests(ctx context.Context, v variant.Variant, pkg *gotool.Package) (*Tests, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(v, pkg)
	if known := r.found[key]; known != nil {
		return known, nil
	}
	t, err := Find(ctx, v, pkg)
	if err != nil {
		return nil, err
	}
	if r.found == nil {
		r.found = map[testsKey]*Tests{}
	}
	r.found[key] = t
	return t, nil
}

// Build hands v to build, with pkg's tests rewritten. If a rewritten line does
// not compile, it skips that site, or else the file, and tries again.
func (r *Rewriter) Build(ctx context.Context, v variant.Variant, pkg *gotool.Package, build func(variant.Variant) (*binaries.Binary, error)) (*binaries.Binary, error) {
	t, err := r.Tests(ctx, v, pkg)
	if err != nil {
		return nil, err
	}
	for checked := false; ; checked = true {
		r.mu.Lock()
		tapped, err := t.Overlay(v)
		r.mu.Unlock()
		if err != nil {
			return nil, err
		}
		bin, err := build(tapped)
		broken, ok := errors.AsType[*binaries.BuildError](err)
		if !ok {
			return bin, err
		}
		// No site may be given up for a fault of the user's code.
		if !checked {
			if err := compiles(ctx, v, pkg); err != nil {
				return nil, err
			}
		}
		r.mu.Lock()
		skipped := t.skipBroken(broken.Output)
		r.mu.Unlock()
		if !skipped {
			return nil, err
		}
	}
}

// compiles returns a *binaries.BuildError if the tests do not compile as they are.
func compiles(ctx context.Context, v variant.Variant, pkg *gotool.Package) error {
	err := binaries.Compiles(ctx, v, "-test", pkg.ImportPath)
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		broken.Pkg = pkg.ImportPath
	}
	return err
}

var compileError = regexp.MustCompile(`(?m)([^\s/\\:]+\.go):(\d+)(?::\d+)?: (.*)$`)

// skipBroken skips the sites that the compiler's messages point to, and reports whether there were any.
func (t *Tests) skipBroken(output string) (skipped bool) {
	for _, f := range t.files {
		var blamed []*Site
		why := ""
		for _, m := range compileError.FindAllStringSubmatch(output, -1) {
			if line, _ := strconv.Atoi(m[2]); m[1] == filepath.Base(f.path) {
				blamed, why = append(blamed, f.sitesAt(line)...), m[3]
			}
		}
		if why != "" && len(blamed) == 0 {
			blamed = f.active()
		}
		for _, s := range blamed {
			s.Skipped, skipped = "its test does not build when the call is watched: "+problem.Excerpt(why, 1), true
		}
	}
	if strings.Contains(output, variablesFile) && !t.noVariables {
		t.noVariables, skipped = true, true
	}
	return skipped
}
