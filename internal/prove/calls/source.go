package calls

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid"
)

// A file is Go source that is being written, with the imports that it needs.
type file struct {
	strings.Builder
	host    *types.Package
	imports map[string]string // name by path
}

func newFile(host *types.Package) *file { return &file{host: host, imports: map[string]string{}} }

func (f *file) line(format string, args ...any) { fmt.Fprintf(f, format+"\n", args...) }

// qualify imports a package under a name that is free.
func (f *file) qualify(pkg *types.Package) string {
	if pkg.Path() == f.host.Path() {
		return ""
	}
	if f.imports[pkg.Path()] == "" {
		name := pkg.Name()
		for f.host.Scope().Lookup(name) != nil || slices.Contains(slices.Collect(maps.Values(f.imports)), name) {
			name += "_"
		}
		f.imports[pkg.Path()] = name
	}
	return f.imports[pkg.Path()]
}

// using imports those of the packages that source mentions, and returns it with their names as this file has them.
func (f *file) using(source string, paths ...string) string {
	for _, importPath := range paths {
		name := path.Base(importPath)
		if mention := qualifiedName(name); importPath != "" && mention.MatchString(source) {
			source = mention.ReplaceAllString(source, "${1}"+strings.TrimPrefix(f.qualify(types.NewPackage(importPath, name))+".", ".")+"${2}")
		}
	}
	return source
}

func (f *file) typ(t types.Type) string { return types.TypeString(t, f.qualify) }

// source returns the whole file. The constraint lifts it above an old go line.
func (f *file) source(pkg, constraint string) string {
	var out strings.Builder
	if constraint != "" {
		fmt.Fprintf(&out, "//go:build %s\n\n", constraint)
	}
	fmt.Fprintf(&out, "package %s\n\nimport (\n", pkg)
	for _, importPath := range slices.Sorted(maps.Keys(f.imports)) {
		name := f.imports[importPath]
		if name == path.Base(importPath) {
			name = ""
		}
		fmt.Fprintf(&out, "\t%s %q\n", name, importPath)
	}
	return out.String() + ")\n\n" + f.String()
}

// Sources returns the test files that hand the plan's lists to the harness, by
// name. There are two, since the harness may itself import the package.
// fixed says whether the binary will have the patches of package fixed.
func (p *Plan) Sources(fixed bool) map[string]string {
	return map[string]string{"pitstop_inside_test.go": p.inside(), "pitstop_outside_test.go": p.outside(fixed)}
}

func (p *Plan) inside() string {
	f := newFile(p.host)
	f.line("var PitstopFuncs = []interface{}{")
	for _, r := range p.routines {
		f.line("%s,", r.spell(f.qualify))
	}
	f.line("}\n\nvar PitstopTypes = []interface{}{")
	for _, s := range p.types {
		f.line("(*%s)(nil),", f.typ(s.typ))
	}
	f.line("}\n\nvar PitstopVariables = []interface{}{")
	for _, name := range p.variables {
		f.line("&%s,", name)
	}
	f.line("}\n\nfunc PitstopErrors() []error {\nreturn []error{")
	for _, name := range p.sentinels {
		f.line("%s,", name)
	}
	f.line("}\n}")
	for _, stub := range p.stubs {
		f.stub(stub)
	}
	return f.source(p.host.Name(), "go1.24")
}

func (p *Plan) outside(fixed bool) string {
	f := newFile(types.NewPackage("", ""))
	f.imports[p.host.Path()], f.imports[overlaid.Harness], f.imports["testing"], f.imports["io"] = "inside", "harness", "testing", "io"
	f.line("func TestMain(*testing.M) {\nharness.Run(harness.Registry{\nVariables: inside.PitstopVariables,")
	if fixed {
		f.imports["time"] = "time"
		f.line("World: harness.World{Uptime: time.PitstopUptime, Advance: time.PitstopAdvance, Own: time.PitstopOwn, Seed: time.PitstopSeed, Take: time.PitstopTake},")
	} else {
		f.line("World: harness.RealWorld(),")
	}
	f.line("Package: %q, Name: %q, Funcs: inside.PitstopFuncs, Types: inside.PitstopTypes,", p.host.Path(), p.host.Name())
	f.line("Errors: append(inside.PitstopErrors(), io.EOF, io.ErrUnexpectedEOF),\nErrorNames: [][2]string{")
	for _, name := range p.sentinels {
		f.line("{%q},", name)
	}
	f.line(`{"io.EOF", "io"}, {"io.ErrUnexpectedEOF", "io"}},` + "\nRecipes: []harness.Recipe{")
	helpers := map[string]bool{}
	for _, d := range p.recipes {
		var params []string
		replacements := []string{"$v", "v"}
		for i, param := range d.params {
			params, replacements = append(params, fmt.Sprintf("a%d %s", i, param.typ)), append(replacements, fmt.Sprint("$", i), fmt.Sprint("a", i))
		}
		body := fmt.Sprintf("%s\nreturn %s, func() []any { return []any{%s} }", strings.Join(d.setup, "\n"), cmp.Or(d.value, "$v"), strings.Join(d.parts, ", "))
		f.line("{Watch: %d, Make: func(%s) (any, func() []any) {\n%s\n}},", d.watch, strings.Join(params, ", "),
			f.using(strings.NewReplacer(replacements...).Replace(body), strings.Fields(d.imports)...))
		helpers[f.using(d.helper, strings.Fields(d.imports)...)] = true
	}
	f.line("},\n})\n}\n%s", strings.Join(slices.Sorted(maps.Keys(helpers)), "\n"))
	return f.source(p.host.Name()+"_test", "go1.24")
}

// stub declares a type whose methods call its fields.
func (f *file) stub(s *shape) {
	f.line("\ntype %s %s", f.typ(s.typ), f.typ(s.typ.Underlying()))
	for method := range s.stubs.Methods() {
		head, args := f.header(method.Signature())
		call := fmt.Sprintf("s.On%s(%s)", method.Name(), strings.Join(args, ", "))
		if method.Signature().Variadic() {
			call = strings.TrimSuffix(call, ")") + "...)"
		}
		if method.Signature().Results().Len() > 0 {
			call = "return " + call
		}
		f.line("\nfunc (s %s) %s%s { %s }", f.typ(s.typ), method.Name(), head, call)
	}
}

// header returns a function's parameters and results as they are declared, and the names of the parameters.
func (f *file) header(sig *types.Signature) (head string, args []string) {
	var params, results []string
	for i := range sig.Params().Len() {
		typ := f.typ(sig.Params().At(i).Type())
		if sig.Variadic() && i == sig.Params().Len()-1 {
			typ = "..." + strings.TrimPrefix(typ, "[]")
		}
		args = append(args, fmt.Sprint("a", i))
		params = append(params, args[i]+" "+typ)
	}
	for v := range sig.Results().Variables() {
		results = append(results, f.typ(v.Type()))
	}
	return fmt.Sprintf("(%s) (%s)", strings.Join(params, ", "), strings.Join(results, ", ")), args
}

// qualifiedName matches a mention of something exported from the named package.
func qualifiedName(pkg string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w."])` + regexp.QuoteMeta(pkg) + `\.([A-Z])`)
}
