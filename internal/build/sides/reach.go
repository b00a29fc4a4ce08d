package sides

import (
	"bytes"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// findReach finds the named packages that are built from other code on the
// two sides, or that may read a file which differs.
func (m *maker) findReach() {
	old, new := m.inputs[Old], m.inputs[New]
	if old.Project.Go.GOVERSION != new.Project.Go.GOVERSION {
		m.Everywhere = true // go.mod names another toolchain
	}
	if filepath.IsAbs(new.profile()) && !m.sameFile(old.profile(), new.profile(), false) {
		m.Everywhere = true
	}
	differs := map[*listed]bool{}
	for importPath, pkg := range new.packages {
		differs[pkg] = !m.samePackage(old.packages[importPath], pkg)
	}
	unlisted := slices.DeleteFunc(slices.Clone(m.Files), m.isInput)
	// The path of a data file may come from a flag or the environment, so any package may read it.
	dataChanged := slices.ContainsFunc(unlisted, IsData)
	for _, pkg := range new.Project.Named {
		closure := new.closure(pkg.ImportPath)
		// With its last test file, a package loses its whole test binary.
		lostTests := len(closure) != len(old.closure(pkg.ImportPath))
		rebuilt := lostTests || slices.ContainsFunc(closure, func(dep *listed) bool { return differs[dep] })
		if rebuilt || dataChanged || m.mayRead(pkg, unlisted) {
			m.reached[pkg.ImportPath] = true
		}
	}
	m.warnOfModules()
}

// profile returns the file that a -pgo flag names, if it names one.
func (in *inputs) profile() string {
	p := in.Project
	name := slices.Concat(p.Go.Flags, p.Flags).Value("pgo")
	if name == "auto" || name == "off" {
		return ""
	}
	return p.Go.Abs(name)
}

// isInput reports whether the go command lists a file, named as in Files, on either side.
func (m *maker) isInput(name string) bool {
	return slices.ContainsFunc(m.inputs[:], func(in *inputs) bool { return in.files[in.Project.Abs(name)] })
}

// samePackage reports whether a package compiles to the same code on both sides, its imports aside.
func (m *maker) samePackage(old, new *listed) bool {
	if old == nil || old.settings() != new.settings() {
		return false
	}
	names := new.names()
	if !slices.Equal(old.names(), names) {
		return false
	}
	for _, name := range names {
		oldPath, newPath := filepath.Join(old.Dir, name), filepath.Join(new.Dir, name)
		overlaid := m.inputs[New].Files[newPath] != nil || m.inputs[New].Project.Overlay[newPath] != ""
		if oldPath == newPath && !overlaid {
			continue
		}
		// The comments of a cgo file are code, and an embedded Go file is data.
		onlyCompiled := slices.Contains(new.GoFiles, name) && !slices.Contains(new.EmbedFiles, name)
		if !m.sameFile(oldPath, newPath, onlyCompiled) {
			return false
		}
	}
	return true
}

// settings are what go.mod and go.work say of a package: its language version and its GODEBUG.
func (p *listed) settings() [2]string {
	if p.Module == nil {
		return [2]string{"", p.DefaultGODEBUG}
	}
	return [2]string{p.Module.GoVersion, p.DefaultGODEBUG}
}

// sameFile compares a file's content. As Go code, it may differ in layout and in comments that the compiler ignores.
func (m *maker) sameFile(oldPath, newPath string, asGo bool) bool {
	old, oldErr := m.inputs[Old].ReadFile(oldPath)
	new, newErr := m.inputs[New].ReadFile(newPath)
	if oldErr != nil || newErr != nil {
		return false
	}
	if bytes.Equal(old, new) {
		return true
	}
	return asGo && slices.Equal(tokens(old), tokens(new))
}

func tokens(src []byte) []string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, scanner.ScanComments)
	var list []string
	for {
		_, tok, text := s.Scan()
		switch {
		case tok == token.EOF:
			return list
		case tok == token.SEMICOLON || text == "":
			list = append(list, tok.String())
		case tok != token.COMMENT || strings.HasPrefix(text, "//go:"):
			list = append(list, text)
		}
	}
}

// mayRead reports whether there is a sign that a package depends on one of these
// files or folders, which the go command does not list: as a C header, or as data.
func (m *maker) mayRead(pkg *gotool.Package, names []string) bool {
	if len(names) == 0 {
		return false
	}
	in := m.inputs[New]
	own := slices.DeleteFunc(in.closure(pkg.ImportPath), func(dep *listed) bool { return in.editable(dep) == nil })
	native := slices.ContainsFunc(own, (*listed).isNative)
	mentions := func(word string) bool {
		return slices.ContainsFunc(own, func(dep *listed) bool { return in.pathWords(dep)[word] })
	}
	for _, name := range names {
		if mentions(path.Base(name)) {
			return true
		}
		if isGo(name) || isModuleFile(name) {
			continue // what these do to the build has been compared
		}
		// Every package has a testdata of its own, so the folder above it is what tells.
		folder, _, _ := strings.Cut("./"+path.Dir(name), "/testdata")
		if mentions(path.Base(folder)) {
			return true
		}
		if isProse(name) {
			continue
		}
		// A header may be included from anywhere.
		if native {
			return true
		}
		// Benchmarks read data from beside them and from folders above, such as ../testdata.
		owner := in.Project.Abs(folder)
		if tree.Within(pkg.Dir, owner) || tree.Within(owner, pkg.Dir) {
			return true
		}
	}
	return false
}

// sourceOf joins the files of a folder. The build reports one that cannot be read.
func sourceOf(v variant.Variant, dir string, names []string) string {
	var source strings.Builder
	for _, name := range names {
		text, _ := v.ReadFile(filepath.Join(dir, name))
		source.Write(text)
	}
	return source.String()
}

// pathWords returns the names of the files and folders that a package may open: for "../fixtures/a.json", fixtures and a.json.
func (in *inputs) pathWords(pkg *listed) map[string]bool {
	if words, ok := in.words[pkg]; ok {
		return words
	}
	words := map[string]bool{}
	in.words[pkg] = words
	for _, text := range tokens([]byte(sourceOf(in.Variant, pkg.Dir, slices.Concat(pkg.GoFiles, pkg.CgoFiles)))) {
		literal, _ := strconv.Unquote(text)
		if in.packages[literal] != nil {
			continue // an import
		}
		for word := range strings.SplitSeq(literal, "/") {
			words[word] = strings.Trim(word, ".") != ""
		}
	}
	return words
}

func inTestdata(name string) bool { return strings.Contains("/"+name, "/testdata/") }

func isGo(name string) bool { return path.Ext(name) == ".go" && !inTestdata(name) }

func isModuleFile(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, path.Base(name)) && !inTestdata(name)
}

// IsData reports whether a file is neither Go's own nor prose, so that nothing tells which packages read it.
func IsData(name string) bool {
	if isGo(name) || isModuleFile(name) {
		return false
	}
	return !isProse(name)
}

// toolSettings matches the dot files of git, CI services, editors and linters, but not .env.
var toolSettings = regexp.MustCompile(`(^|/)\.(git|circleci|travis|editorconfig|idea|vscode|golangci|goreleaser|dockerignore)`)

// isProse reports whether a file is, by its name, for people or for other tools.
func isProse(name string) bool {
	if inTestdata(name) {
		return false
	}
	stem, _, _ := strings.Cut(path.Base(name), ".")
	if toolSettings.MatchString(name) || slices.Contains([]string{"README", "LICENSE", "NOTICE", "AUTHORS", "CODEOWNERS"}, stem) {
		return true
	}
	return slices.Contains([]string{".md", ".rst", ".patch", ".diff"}, path.Ext(name))
}

// warnOfModules points out changed modules that are not measured.
func (m *maker) warnOfModules() {
	old, new := m.inputs[Old].Project, m.inputs[New].Project
	var modules []string
	for _, name := range m.Files {
		if !isGo(name) || m.isInput(name) {
			continue
		}
		if m.sameFile(old.Abs(name), new.Abs(name), true) {
			continue
		}
		if module := moduleAbove(new.Abs(name)); module != "" && module != new.Root {
			modules = append(modules, new.Rel(module))
		}
	}
	slices.Sort(modules)
	for _, module := range slices.Compact(modules) {
		m.warn("The module in %s changed too, in files that are not built here. Run compare with -C for it.", module)
	}
}

func moduleAbove(dir string) string {
	for last := ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if exists(filepath.Join(dir, "go.mod")) {
			return dir
		}
	}
	return ""
}
