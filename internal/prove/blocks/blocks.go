// Package blocks splits code into blocks that run as one, finds those that a
// change touched, and puts probes in them. The go command's own -cover is of no
// use here: it compiles the file on disk, whatever the overlay says.
package blocks

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

// A Block is statements that run together, unless one of them panics.
type Block struct {
	File string // absolute
	Line int    // its first changed line, or else its first
	// Decl is the import path, a dot, and declName of the declaration that holds it.
	Decl string
	// Changed is set if the other side lacks some of its code, or has more there.
	Changed bool
	// Excuse says why it need not run though it has changed, as in "have only moved". It is mostly empty.
	Excuse string
	// OnlyFails is set if it does nothing but pass an error on, or report one that the other side has too.
	OnlyFails bool
	// Uses names the changed constants, variables and types that it depends on.
	Uses []string
	// IsHint is set if it is no code, but one outcome of a condition in a changed function. It steers
	// the searches, and need not run. Favoured is set if the condition stands on a changed line.
	IsHint, Favoured bool

	operand  ast.Expr // what a hint is about, in the first of its outcomes
	guarded  bool     // it stands behind a condition that has changed
	probeAt  token.Pos
	raises   ast.Stmt  // the statement with which it reports an error of its own, or nil
	from, to token.Pos // what it spans, nested blocks included
}

// A Set is the blocks of some packages on one side. A block's index is its probe's number.
type Set struct {
	Blocks []Block
	files  map[string]*file
}

// A file is one parsed source file.
type file struct {
	path   string
	src    []byte
	syntax *ast.File
	lines  *token.File
}

// Find lists the blocks that v has in the packages with the given import paths,
// and marks those that differ from other's.
func Find(v, other variant.Variant, importPaths []string) (*Set, error) {
	set := &Set{files: map[string]*file{}}
	for _, path := range importPaths {
		files, err := parse(v, v.Project.Package(path))
		if err != nil {
			return nil, err
		}
		others, err := parse(other, other.Project.Package(path))
		if err != nil {
			return nil, err
		}
		set.addPackage(path, files, others)
	}
	if len(set.Blocks) > probe.Most {
		set.Blocks = slices.DeleteFunc(set.Blocks, func(b Block) bool { return !b.Changed && b.Uses == nil })
		set.Blocks = set.Blocks[:min(len(set.Blocks), probe.Most)]
	}
	return set, nil
}

func (s *Set) addPackage(importPath string, files, others []*file) {
	uses, known := changedSpecs(others, files), knownErrors(others)
	falseIsFalse := !declaresFalse(files)
	before := linesByName(others)
	origins := touched(before, linesByName(files))
	first := len(s.Blocks)
	for _, f := range files {
		s.files[f.path] = f
		for _, decl := range declarations(f.syntax) {
			found := split(decl, falseIsFalse)
			for i := range found {
				found[i].Line = f.line(found[i].from)
			}
			after := f.tokenLines(decl)
			changed := f.markChanges(found, counterpart(before[declName(decl)], after), after)
			markUses(found, decl, uses)
			f.markNewErrors(found, known)
			if slices.ContainsFunc(found, func(b Block) bool { return b.Changed }) {
				isChanged := func(pos token.Pos) bool { return changed[f.line(pos)] }
				f.markMoved(found, decl, after, origins)
				markSecondLooks(found, decl)
				markGuarded(found, decl, isChanged)
				found = append(found, hints(decl, isChanged)...)
			}
			for i := range found {
				found[i].File, found[i].Decl = f.path, importPath+"."+declName(decl)
			}
			s.Blocks = append(s.Blocks, found...)
		}
	}
	markDeclining(s.Blocks[first:], files, before)
}

// linesByName has a list for each name, since init and _ may be declared many times.
func linesByName(files []*file) map[string][][]line {
	byName := map[string][][]line{}
	for _, f := range files {
		for _, decl := range declarations(f.syntax) {
			byName[declName(decl)] = append(byName[declName(decl)], f.tokenLines(decl))
		}
	}
	return byName
}

func parse(v variant.Variant, pkg *gotool.Package) ([]*file, error) {
	if pkg == nil {
		return nil, nil
	}
	paths := map[string]bool{}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		paths[filepath.Join(pkg.Dir, name)] = true
	}
	for path := range v.Files {
		if filepath.Dir(path) == pkg.Dir && isSource(path) {
			paths[path] = true
		}
	}
	var files []*file
	fset := token.NewFileSet()
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		src, err := v.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// Syntax errors are the build gate's business.
		if syntax, err := parser.ParseFile(fset, path, src, parser.SkipObjectResolution); err == nil {
			files = append(files, &file{path, src, syntax, fset.File(syntax.Package)})
		}
	}
	return files, nil
}

// isSource reports whether path names Go code that is not a test.
func isSource(path string) bool {
	return strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
}

// LiesIn reports whether a block's text, spacing aside, is part of one of the pieces of code.
func (s *Set) LiesIn(b Block, code []string) bool {
	f := s.files[b.File]
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	text := squeeze(string(f.src[f.lines.Offset(b.from):f.lines.Offset(b.to)]))
	return slices.ContainsFunc(code, func(piece string) bool { return strings.Contains(squeeze(piece), text) })
}

// Mentions returns the blocks of a declaration that have an identifier of the given name.
func (s *Set) Mentions(decl, name string) []int {
	var ids []int
	for id, b := range s.Blocks {
		if b.Decl != decl || b.IsHint {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(s.Blocks), func(other Block) bool { return other.Decl != decl || other.File != b.File })
		for node := range ast.Preorder(s.files[b.File].syntax) {
			if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
				if h := holder(siblings, ident.Pos()); h != nil && h.probeAt == b.probeAt {
					ids = append(ids, id)
					break
				}
			}
		}
	}
	return ids
}

// line ignores //line comments.
func (f *file) line(pos token.Pos) int { return f.lines.PositionFor(pos, false).Line }

// declarations returns the functions and the variables of a file, which are what can hold code.
func declarations(f *ast.File) []ast.Node {
	var nodes []ast.Node
	for _, decl := range f.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			nodes = append(nodes, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if decl.Tok == token.VAR {
					nodes = append(nodes, spec)
				}
			}
		}
	}
	return nodes
}

// declName names a function "F", a method "T.M", and variables by the first.
func declName(decl ast.Node) string {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok {
		return decl.(*ast.ValueSpec).Names[0].Name
	}
	if fn.Recv != nil {
		for node := range ast.Preorder(fn.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name + "." + fn.Name.Name
			}
		}
	}
	return fn.Name.Name
}
