package sides

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// lendAll gives a commit what the working tree has and git does not track:
// test data, generated code, a vendor folder, go.work. takeBack then deals
// with those of them that the build reads.
func (r *revision) lendAll() error {
	names := slices.DeleteFunc(slices.Clone(r.working.Added), isNewSource)
	for _, name := range append(names, r.working.Ignored...) {
		if r.withheld[name] || r.withholdsVendor(name) {
			continue
		}
		if err := r.lend(name); err != nil {
			return err
		}
	}
	return nil
}

// isNewSource reports whether a file that git would add is part of the change by its name alone.
func isNewSource(name string) bool {
	if isGo(name) || inVendor(name) {
		return true
	}
	return isNativeFile(name) && !inTestdata(name)
}

func inVendor(name string) bool { return strings.Contains("/"+name, "/vendor/") && !inTestdata(name) }

// isNativeFile reports whether a C compiler, the assembler or a linker may read a file of this name.
func isNativeFile(name string) bool {
	return slices.Contains(strings.Fields(".c .cc .cpp .cxx .m .h .hh .hpp .hxx .inc .inl .def .s .S .syso .a .o .so .dylib"), path.Ext(name))
}

// withholdsVendor reports whether name is an ignored vendor folder that the commit does without.
func (r *revision) withholdsVendor(name string) bool {
	if !slices.Contains(r.vendors, name) {
		return false
	}
	// The go command refuses one that was made for other requirements.
	goMod := filepath.Join(name, "..", "go.mod")
	return !r.lendVendors || tree.Digest(filepath.Join(r.origin, goMod)) != tree.Digest(filepath.Join(r.root, goMod))
}

// lend copies what is small, and links to what is large.
func (r *revision) lend(name string) error {
	const fewFiles, fewBytes = 20_000, 256 << 20
	source, target := filepath.Join(r.origin, name), filepath.Join(r.root, name)
	info, err := os.Lstat(source)
	if err != nil || strings.Contains("/"+name+"/", "/.pitstop/") {
		return nil
	}
	if exists(target) || !r.makeFolder(path.Dir(name)) {
		return nil // the commit has something of its own there
	}
	if !info.IsDir() && info.Size() <= fewBytes {
		return tree.EntryOf(info).Copy(r.origin, r.root, name)
	}
	if info.IsDir() {
		contents := tree.Read(source, fewFiles)
		if contents != nil && contents.Size() <= fewBytes {
			return contents.Copy(source, target)
		}
	}
	r.links = append(r.links, target)
	return os.Symlink(source, target)
}

// makeFolder reports whether it could make a folder, without following a link out of the stand-in.
func (r *revision) makeFolder(name string) bool {
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return false
	}
	defer root.Close()
	return root.MkdirAll(name, 0o777) == nil
}

// unlink removes the links to the user's files, so that nothing is written through them.
func (r *revision) unlink() error {
	for _, link := range r.links {
		if err := os.Remove(link); err != nil {
			return err
		}
	}
	r.links = nil
	return nil
}

// measured returns the named packages that may be run.
func (m *maker) measured() []*gotool.Package {
	v := m.Variants[New]
	return slices.DeleteFunc(slices.Clone(v.Project.Named), func(pkg *gotool.Package) bool {
		tests := slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles)
		return m.OnlyBenchmarks && !strings.Contains(sourceOf(v, pkg.Dir, tests), "func Benchmark")
	})
}

// built returns the packages that go into those that may be run, each once.
func (m *maker) built(side int) []*listed {
	var built []*listed
	seen := map[*listed]bool{}
	for _, pkg := range m.measured() {
		for _, dep := range m.inputs[side].closure(pkg.ImportPath) {
			if !seen[dep] {
				seen[dep], built = true, append(built, dep)
			}
		}
	}
	return built
}

// lentInputs lists the files, by path from the root, that a side is built from and that its commit does not have.
func (m *maker) lentInputs(side int, r *revision) []string {
	in := m.inputs[side]
	var paths []string
	for _, pkg := range m.built(side) {
		own := in.editable(pkg)
		paths = append(paths, own...)
		if pkg.isNative() && own != nil {
			paths = append(paths, in.Includes(pkg.Dir)...)
			paths = append(paths, r.nativeFiles(append(in.searchPaths(pkg), pkg.Dir))...)
		}
	}
	var lent []string
	for _, path := range paths {
		// A link within the commit counts as what it leads to.
		if real, err := filepath.EvalSymlinks(path); err == nil && tree.Within(r.root, real) {
			path = real
		} else if !r.isLinked(path) {
			continue
		}
		if !r.tracked[r.name(path)] {
			lent = append(lent, r.name(path))
		}
	}
	slices.Sort(lent)
	return slices.Compact(lent)
}

func (r *revision) isLinked(path string) bool {
	return slices.ContainsFunc(r.links, func(link string) bool { return tree.Within(link, path) })
}

// nativeFiles lists the headers and libraries at or below those paths that lie in the stand-in.
func (r *revision) nativeFiles(paths []string) []string {
	var files []string
	for _, path := range paths {
		if !tree.Within(r.root, path) {
			continue
		}
		filepath.WalkDir(path, func(file string, _ fs.DirEntry, err error) error {
			if err == nil && isNativeFile(file) {
				files = append(files, file)
			}
			return nil // the compiler cannot read it either
		})
	}
	return files
}
