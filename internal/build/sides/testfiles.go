package sides

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
)

// belongsToTests reports whether a file that differs, named as in Files, is there
// for the tests and benchmarks: their source, a helper package, or their data.
func (m *maker) belongsToTests(name string) bool {
	old, new := m.Variants[Old].Project, m.Variants[New].Project
	if !isGo(name) {
		return m.isTestData(name)
	}
	oldPkg := old.PackageOf(old.Abs(name))
	if oldPkg == nil || new.Package(oldPkg.ImportPath) == nil {
		return false // it comes or goes with its package
	}
	return strings.HasSuffix(name, "_test.go") || m.isHelper(oldPkg.ImportPath)
}

// isTestData reports whether only tests read a file, as far as the source tells.
func (m *maker) isTestData(name string) bool {
	if m.isBuiltIntoCode(name) {
		return false
	}
	if inTestdata(name) {
		return true
	}
	// The change cannot claim an old file for its code by naming it.
	in := m.inputs[Old]
	if !exists(in.Project.Abs(name)) {
		in = m.inputs[New]
	}
	byTests := false
	for _, pkg := range in.packages {
		if in.editable(pkg) == nil || !namesFile(in.pathWords(pkg), name) {
			continue
		}
		if m.isCode(pkg) {
			return false
		}
		byTests = true
	}
	return byTests || m.isInput(name) // only a test embeds it
}

// namesFile reports whether the words of a package's strings hold a file's name, a pattern for it, or a folder above it.
func namesFile(words map[string]bool, name string) bool {
	for word, isName := range words {
		matches, _ := path.Match(word, path.Base(name))
		if isName && matches && word != "*" {
			return true
		}
	}
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return words[folder] })
}

// isCode reports whether a package is built without its test files, and is no helper of tests.
func (m *maker) isCode(pkg *listed) bool {
	withTests := strings.Contains(pkg.ImportPath, " [") || strings.HasSuffix(pkg.ImportPath, ".test")
	return !withTests && !m.isHelper(pkg.ImportPath)
}

// isBuiltIntoCode reports whether the go command may read a file that is not Go, to build something other than tests.
func (m *maker) isBuiltIntoCode(name string) bool {
	if isModuleFile(name) || inVendor(name) {
		return true
	}
	if isNativeFile(name) && !inTestdata(name) {
		return true
	}
	for _, in := range m.inputs {
		file := in.Project.Abs(name)
		for _, pkg := range in.packages {
			if slices.Contains(in.editable(pkg), file) && m.isCode(pkg) {
				return true
			}
		}
		// A package that was not named is not among the inputs.
		for _, pkg := range in.Project.Own {
			embeds := func(embedded string) bool { return filepath.Join(pkg.Dir, embedded) == file }
			if slices.ContainsFunc(pkg.EmbedFiles, embeds) && !m.isHelper(pkg.ImportPath) {
				return true
			}
		}
	}
	return false
}

// isHelper reports whether a package serves only other packages' tests, on both sides.
func (m *maker) isHelper(importPath string) bool {
	if m.helpers == nil {
		m.helpers = [][]string{helpers(m.Variants[Old].Project), helpers(m.Variants[New].Project)}
	}
	return slices.Contains(m.helpers[Old], importPath) && slices.Contains(m.helpers[New], importPath)
}

var helperName = regexp.MustCompile(`^(test|bench|fixture|mock|fake)|test(s|ing|utils?|data)?$`)

// helpers lists the packages that look made for tests, and that only tests or other such packages import.
func helpers(p *project.Project) []string {
	imported := map[string]bool{}
	for _, pkg := range p.Own {
		for _, path := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
			imported[path] = imported[path] || path != pkg.ImportPath
		}
	}
	var found []string
	for _, pkg := range p.Own {
		if imported[pkg.ImportPath] && looksLikeHelper(pkg) {
			found = append(found, pkg.ImportPath)
		}
	}
	candidates := slices.Clone(found)
	for _, pkg := range p.Own {
		if !slices.Contains(candidates, pkg.ImportPath) {
			found = slices.DeleteFunc(found, func(path string) bool { return slices.Contains(pkg.Deps, path) })
		}
	}
	return found
}

// looksLikeHelper tells a helper from a library that only has its tests in another folder.
func looksLikeHelper(pkg *gotool.Package) bool {
	isInternal := strings.Contains(pkg.ImportPath+"/", "/internal/")
	namedSo := helperName.MatchString(pkg.Name)
	if pkg.HasTests() {
		return isInternal && namedSo
	}
	return namedSo || isInternal
}
