package ledger

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
)

// nativeExtensions are those of the files that the go command hands to other compilers, or links as they are.
var nativeExtensions = strings.Fields(".s .S .sx .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .F .f90 .swig .swigcxx .syso")

// A changedFile is one file on both sides. Its contents are nil on a side that lacks it.
type changedFile struct {
	old, next     variant.Variant
	name          string // relative to the root
	before, after []byte
}

// InFiles returns what has changed beyond the reach of probes: code that this build leaves out,
// code that is not Go, embedded data and dependencies. The names are relative to the root.
func InFiles(old, next variant.Variant, names []string) []Gap {
	var gaps []Gap
	for _, name := range names {
		f := changedFile{old: old, next: next, name: filepath.ToSlash(name)}
		f.before, _ = old.ReadFile(old.Project.Abs(name))
		f.after, _ = next.ReadFile(next.Project.Abs(name))
		if !bytes.Equal(f.before, f.after) {
			gaps = append(gaps, f.gaps()...)
		}
	}
	return gaps
}

func (f changedFile) gaps() []Gap {
	base := path.Base(f.name)
	switch {
	case f.isEmbedded():
		return f.whole("it is embedded data, and pitstop cannot tell which of it the compared calls read")
	case base == "go.mod" || base == "go.work":
		return f.inModuleFile()
	case strings.HasSuffix(base, "_test.go") || isPassedOver(f.name):
		return nil
	case strings.HasSuffix(base, ".go"):
		return f.inGoFile()
	case slices.Contains(nativeExtensions, path.Ext(base)) && f.isLinked():
		return f.whole("it is not Go, so pitstop cannot tell which of it the compared calls ran")
	}
	return nil
}

func (f changedFile) whole(why string) []Gap {
	return []Gap{{Func: path.Base(f.name), File: f.name, Line: 1, Why: why, Remedy: checkYourself}}
}

// isPassedOver reports whether the go command takes no notice of a file in any build.
func isPassedOver(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		hidden := part != ".." && strings.HasPrefix(part, ".")
		return hidden || part == "testdata" || strings.HasPrefix(part, "_")
	})
}

// isEmbedded reports whether a file is embedded in a package that had embedded files before.
// A package's first ones come with the code that reads them.
func (f changedFile) isEmbedded() bool {
	for _, v := range []variant.Variant{f.old, f.next} {
		for _, pkg := range v.Project.Own {
			relative, err := filepath.Rel(pkg.Dir, v.Project.Abs(f.name))
			if err != nil || !slices.Contains(pkg.EmbedFiles, filepath.ToSlash(relative)) {
				continue
			}
			if before := f.old.Project.Package(pkg.ImportPath); before != nil && len(before.EmbedFiles) > 0 {
				return true
			}
		}
	}
	return false
}

// isLinked reports whether a file that is not Go may be part of a package: it lies in one, or some package may include it.
func (f changedFile) isLinked() bool {
	return len(f.next.Project.Native) > 0 || f.packageIn(f.next) != nil
}

func (f changedFile) packageIn(v variant.Variant) *gotool.Package {
	dir := filepath.Dir(v.Project.Abs(f.name))
	if pkg := v.Project.PackageOf(v.Project.Abs(f.name)); pkg != nil && pkg.Dir == dir {
		return pkg
	}
	return nil
}

// isCompiledIn reports whether a side that has the file compiles it.
func (f changedFile) isCompiledIn(v variant.Variant) bool {
	pkg := f.packageIn(v)
	return pkg != nil && slices.Contains(slices.Concat(pkg.GoFiles, pkg.CgoFiles), path.Base(f.name))
}

func (f changedFile) inGoFile() []Gap {
	before, after := readHead(f.before), readHead(f.after)
	switch {
	case f.isCompiledIn(f.next) || f.after == nil && f.isCompiledIn(f.old):
		return f.inHead(before, after)
	case before.ignored || after.ignored:
		return nil // a generator, which no build has
	case slices.Contains(strings.Split(f.name, "/"), "vendor"):
		return f.eachDeclaration("it is in a vendored dependency, which gets no probes", checkYourself)
	}
	return f.eachDeclaration("this build leaves its file out", "Run pitstop where that file is built: on its platform, with its tags, or in its own module.")
}

func (f changedFile) eachDeclaration(why, remedy string) (gaps []Gap) {
	for _, d := range blocks.Differences(f.before, f.after) {
		gaps = append(gaps, Gap{Func: d.Name, File: f.name, Line: d.Line, Why: why, Remedy: remedy})
	}
	// Imports follow from the code, unless they are all that changed.
	if len(gaps) > 1 {
		gaps = slices.DeleteFunc(gaps, func(g Gap) bool { return g.Func == blocks.Imports })
	}
	return gaps
}

// inHead looks at what stands above a compiled file's declarations.
func (f changedFile) inHead(before, after head) (gaps []Gap) {
	if before.preamble != after.preamble {
		gaps = append(gaps, f.whole("its C code has changed, and pitstop cannot tell which of that the compared calls ran")...)
	}
	if !slices.Equal(before.settings, after.settings) {
		gaps = append(gaps, f.whole("its //go:debug settings have changed, which hold for the whole program")...)
	}
	blank := maps.Clone(before.blank)
	maps.Copy(blank, after.blank)
	for _, importPath := range slices.Sorted(maps.Keys(blank)) {
		// These two are imported to use a directive, and have no effect of their own.
		if importPath != "embed" && importPath != "unsafe" && f.links(f.old, importPath) != f.links(f.next, importPath) {
			why := fmt.Sprintf("only one side imports %s for its effect", importPath)
			gaps = append(gaps, Gap{Func: blocks.Imports, File: f.name, Line: blank[importPath], Why: why, Remedy: checkYourself})
		}
	}
	return gaps
}

// links reports whether the file's package depends on another, on one side.
func (f changedFile) links(v variant.Variant, importPath string) bool {
	pkg := f.packageIn(v)
	return pkg != nil && slices.Contains(pkg.Deps, importPath)
}

// A head is what a file says before its first declaration.
type head struct {
	ignored  bool           // by the usual tag
	blank    map[string]int // the line of each import that is for its effect alone
	preamble string         // for cgo
	settings []string
}

func readHead(src []byte) head {
	h := head{blank: map[string]int{}}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", string(src), parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		return h
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && expr.String() == "ignore" {
				h.ignored = true
			}
			if strings.HasPrefix(comment.Text, "//go:debug ") {
				h.settings = append(h.settings, strings.TrimSpace(comment.Text))
			}
		}
	}
	for _, decl := range file.Decls {
		group := decl.(*ast.GenDecl)
		for _, spec := range group.Specs {
			spec := spec.(*ast.ImportSpec)
			importPath := strings.Trim(spec.Path.Value, "\"`")
			if importPath == "C" {
				h.preamble += group.Doc.Text() + spec.Doc.Text()
			}
			if spec.Name != nil && spec.Name.Name == "_" {
				h.blank[importPath] = fset.Position(spec.Pos()).Line
			}
		}
	}
	return h
}
