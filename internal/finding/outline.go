package finding

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"
)

var (
	// madeUp matches the parts of a name that the compiler invents.
	madeUp       = regexp.MustCompile(`\.(func|gowrap|deferwrap)\d|\.\d|-range\d|-fm$|^init$|^map\.init|^glob\.`)
	plainClosure = regexp.MustCompile(`^(\(\*[^()]+\)\.)?\w+(\[\.\.\.\])?\.func\d+(\.\d+)*$`)
	generatedBy  = regexp.MustCompile(`(?m)^// Code generated (?:by |from |with )?(.*?)[\s.,;:-]*DO NOT EDIT\.\r?$`)
)

// isDeclared reports whether a function's name is one that its source declares.
func isDeclared(fn string) bool { return !madeUp.MatchString(fn) }

// isPlainClosure reports whether a name is that of a function literal that was not moved by inlining.
func isPlainClosure(fn string) bool { return plainClosure.MatchString(fn) }

// An outline is as much of a source file as is needed to check a profile against it.
type outline struct {
	lines     [][]byte
	funcs     map[string]span // by the name in a profile
	generator string
	// remapped is set where the profile's lines are not this file's: assembly, a grammar, //line directives.
	remapped bool
}

type span struct{ first, last int }

func (s *source) outline(path string) *outline {
	if o, ok := s.outlines[path]; ok {
		return o
	}
	o := &outline{funcs: map[string]span{}}
	s.outlines[path] = o
	data, err := s.ReadFile(path)
	o.remapped = !strings.HasSuffix(path, ".go") || bytes.Contains(data, []byte("\n//line "))
	if err != nil {
		return o
	}
	o.lines = bytes.Split(data, []byte("\n"))
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, path, data, parser.SkipObjectResolution|parser.ParseComments)
	if ast.IsGenerated(file) {
		o.generator = "a generator that it does not name"
		if by := generatedBy.FindSubmatch(data); by != nil && len(by[1]) > 0 {
			o.generator = strings.Trim(string(by[1]), "\"`")
		}
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			o.funcs[declName(fn)] = span{fset.Position(fn.Pos()).Line, fset.Position(fn.End()).Line}
		}
	}
	return o
}

// bareName drops what a declaration and a profile may spell differently: a
// method with a value receiver also appears under its pointer wrapper's name.
var bareName = strings.NewReplacer("(*", "", ")", "", "[...]", "")

func declName(fn *ast.FuncDecl) string {
	name := fn.Name.Name
	if fn.Recv != nil {
		for _, field := range fn.Recv.List {
			for n := range ast.Preorder(field.Type) {
				if id, ok := n.(*ast.Ident); ok {
					return id.Name + "." + name
				}
			}
		}
	}
	return name
}
