package bench

import (
	"fmt"
	"go/types"
	"path"
	"strings"
)

const (
	sampleText = `"The quick brown fox jumps over the lazy dog."`
	// deepest bounds how far values are built within values.
	deepest = 3
)

// input declares a package variable that holds an argument, and returns its name.
func (g *generator) input(role string, t types.Type) string {
	name := g.newVar(role)
	switch made, results := g.construct(t, 0); {
	case isReader(t):
		// A reader is used up by one call.
		g.vars = append(g.vars, name+" = "+g.value(t, 0))
		g.resets = append(g.resets, name+".Reset("+sampleText+")")
	case made != "":
		g.vars = append(g.vars, name+strings.Repeat(", _", results-1)+" = "+made)
	default:
		value := g.value(t, 0)
		if _, isBasic := t.Underlying().(*types.Basic); value == "nil" || isBasic && !isDefault(t) {
			g.vars = append(g.vars, name+" "+g.typeName(t)+" = "+value)
		} else {
			g.vars = append(g.vars, name+" = "+value)
		}
	}
	return name
}

// isDefault reports whether t is the type that a literal has by itself.
func isDefault(t types.Type) bool {
	return t == types.Typ[types.Int] || t == types.Typ[types.String] || t == types.Typ[types.Bool] || t == types.Typ[types.Float64]
}

func isReader(t types.Type) bool {
	switch t.String() {
	case "io.Reader", "io.ByteReader", "io.RuneReader", "io.ReadSeeker", "io.ReaderAt", "*strings.Reader":
		return true
	}
	return false
}

// construct returns a call of the package's own New function for t, and how many results that has.
func (g *generator) construct(t types.Type, depth int) (call string, results int) {
	if _, isBasic := t.Underlying().(*types.Basic); isBasic || depth >= deepest {
		return "", 0
	}
	for _, name := range g.pkg.Scope().Names() {
		fn, ok := g.pkg.Scope().Lookup(name).(*types.Func)
		if !ok || !strings.HasPrefix(strings.ToLower(name), "new") || fn.Signature().TypeParams().Len() > 0 {
			continue
		}
		sig := fn.Signature()
		if n := sig.Results().Len(); n == 0 || n > 1 && depth > 0 || !types.Identical(sig.Results().At(0).Type(), t) {
			continue
		}
		var args []string
		for i := range sig.Params().Len() {
			if !sig.Variadic() || i < sig.Params().Len()-1 {
				args = append(args, g.value(sig.Params().At(i).Type(), depth+1))
			}
		}
		return name + "(" + strings.Join(args, ", ") + ")", sig.Results().Len()
	}
	return "", 0
}

// standard holds values for the standard library's types, as the package that they need and what follows its name.
var standard = map[string][2]string{
	"io.Writer":               {"io", "Discard"},
	"context.Context":         {"context", "Background()"},
	"net/http.ResponseWriter": {"net/http/httptest", "NewRecorder()"},
	"*net/http.Request":       {"net/http/httptest", `NewRequest("GET", "/", nil)`},
	"time.Time":               {"time", "Unix(1700000000, 0)"},
	"error":                   {"errors", `New("example")`},
}

// value returns an expression that can be assigned to t, and is not empty where that can be helped.
func (g *generator) value(t types.Type, depth int) string {
	if known, ok := standard[t.String()]; ok && !g.isStandardItself() {
		return g.use(known[0], path.Base(known[0])) + "." + known[1]
	}
	if isReader(t) {
		return g.use("strings", "strings") + ".NewReader(" + sampleText + ")"
	}
	if depth > 0 {
		if call, _ := g.construct(t, depth); call != "" {
			return call
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basicValue(u)
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return g.typeName(t) + "(" + sampleText + ")"
		}
		if basic, ok := u.Elem().Underlying().(*types.Basic); ok && basic.Info()&types.IsNumeric != 0 {
			return g.typeName(t) + "{3, 1, 4, 1, 5, 9, 2, 6}"
		}
		if depth < deepest {
			return g.typeName(t) + "{" + g.value(u.Elem(), depth+1) + "}"
		}
	case *types.Map, *types.Struct, *types.Array:
		return g.typeName(t) + "{}"
	case *types.Pointer:
		return "new(" + g.typeName(u.Elem()) + ")"
	case *types.Chan:
		return "make(chan " + g.typeName(u.Elem()) + ", 1)"
	case *types.Signature:
		return g.stub(u)
	case *types.Interface:
		if u.Empty() {
			return sampleText
		}
	}
	return "nil"
}

// isStandardItself reports whether the package is one whose tests could not import the usual helpers.
func (g *generator) isStandardItself() bool {
	for _, known := range standard {
		if known[0] == g.pkg.Path() {
			return true
		}
	}
	return g.pkg.Path() == "net/http"
}

func basicValue(t *types.Basic) string {
	switch info := t.Info(); {
	case info&types.IsString != 0:
		return sampleText
	case info&types.IsBoolean != 0:
		return "true"
	case info&types.IsInteger != 0:
		return "5" // small enough to index the sample slices
	case info&types.IsNumeric != 0:
		return "1.5"
	}
	return "nil"
}

// stub returns a function literal that does nothing.
func (g *generator) stub(sig *types.Signature) string {
	params := g.typeName(types.NewSignatureType(nil, nil, nil, sig.Params(), nil, sig.Variadic()))
	var results []string
	for result := range sig.Results().Variables() {
		results = append(results, "_ "+g.typeName(result.Type()))
	}
	if len(results) == 0 {
		return params + " {}"
	}
	return fmt.Sprintf("%s (%s) { return }", params, strings.Join(results, ", "))
}
