package rule

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/analysis"
)

// names holds the names that fixes have taken, so that any of them can be applied together.
type names struct {
	global map[string]bool
	// local holds each name in the scope that declares it, and around holds it in that scope and those around.
	local, around map[scopedName]bool
	// tried says how many candidates for a wanted name are known to be taken.
	tried map[scopedName]int
	// shared holds the declarations that several fixes may need, by what they are for.
	shared map[sharedKey]sharedDecl
}

type scopedName struct {
	scope *types.Scope
	name  string
}

func newNames() names {
	return names{map[string]bool{}, map[scopedName]bool{}, map[scopedName]bool{}, map[scopedName]int{}, map[sharedKey]sharedDecl{}}
}

// LocalName returns the first wanted name, or else the last with a number, that
// can be declared just before at without hiding or colliding with anything.
// Each call takes its name for good, so alternatives should share one call.
func (p *Pass) LocalName(at ast.Node, wanted ...string) string {
	n := p.src.names
	scope := p.ScopeAt(at.Pos())
	if p.TypesInfo.Scopes[at] == scope {
		scope = scope.Parent()
	}
	name := n.firstFree(scope, wanted, func(name string) bool {
		for outer := scope; outer != nil; outer = outer.Parent() {
			if n.local[scopedName{outer, name}] {
				return false
			}
		}
		taken := n.global[name] || n.around[scopedName{scope, name}]
		return !taken && len(p.Named(name, scope)) == 0 && p.Lookup(at.Pos(), name) == nil
	})
	n.local[scopedName{scope, name}] = true
	for ; scope != nil; scope = scope.Parent() {
		n.around[scopedName{scope, name}] = true
	}
	return name
}

// GlobalName is LocalName for a package-level declaration. The name appears in
// no file of the package's folder, tests and other systems' files included.
func (p *Pass) GlobalName(wanted ...string) string {
	n, scope := p.src.names, p.Pkg.Scope()
	name := n.firstFree(scope, wanted, func(name string) bool {
		taken := n.global[name] || n.around[scopedName{scope, name}]
		reserved := name == "init" || name == "main"
		return !taken && !reserved && !p.WrittenInFolder(name)
	})
	n.global[name] = true
	return name
}

func (n names) firstFree(scope *types.Scope, wanted []string, free func(string) bool) string {
	key := scopedName{scope, strings.Join(wanted, " ")}
	for ; ; n.tried[key]++ {
		i := n.tried[key]
		name := wanted[min(i, len(wanted)-1)]
		if i >= len(wanted) {
			name += strconv.Itoa(i - len(wanted) + 2)
		}
		if !token.IsKeyword(name) && types.Universe.Lookup(name) == nil && free(name) {
			return name
		}
	}
}

// NameFor returns a free package-level name for the value of e, such as
// "stopWords" or "parseTable": after the package's function that builds it, or
// the variable that takes it if that says something, or else its function and its kind.
func (p *Pass) NameFor(e ast.Expr, kind string) string {
	if decl := p.CalledDecl(e); decl != nil {
		return p.GlobalName("shared" + Upper(trimVerb(decl.Name.Name)))
	}
	return p.NameAfter(e, p.Target(e), kind)
}

func trimVerb(name string) string {
	for _, verb := range []string{"new", "make", "build", "load", "get", "create"} {
		if rest, ok := strings.CutPrefix(Lower(name), verb); ok && rest != "" && rest == Upper(rest) {
			return rest
		}
	}
	return name
}

// NameAfter is NameFor with the variable given. It may be nil.
func (p *Pass) NameAfter(at ast.Node, v *types.Var, kind string) string {
	owner := Lower(strings.TrimLeft(p.Owner(at).Name(), "_"))
	// Many types have a String or an Encode, so such a name says little by itself.
	if fn, ok := p.Owner(at).(*types.Func); ok && fn.Signature().Recv() != nil && owner == strings.ToLower(owner) {
		owner = Lower(analysis.NamedOf(fn.Signature().Recv().Type()).Obj().Name()) + Upper(owner)
	}
	if v == nil || len(v.Name()) < 5 || strings.EqualFold(v.Name(), kind) {
		return p.GlobalName(Lower(owner + kind))
	}
	if strings.HasSuffix(v.Name(), kind) {
		return p.GlobalName(Lower(owner + Upper(v.Name())))
	}
	return p.GlobalName(Lower(v.Name())+kind, Lower(owner+Upper(v.Name())+kind))
}

// Upper returns name with a capital.
func Upper(name string) string {
	r, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(string(r)) + name[size:]
}

// Plural returns the name for several of something: "entry" becomes "entries".
func Plural(name string) string {
	switch {
	case endsInY.MatchString(name):
		return strings.TrimSuffix(name, "y") + "ies"
	case endsInHiss.MatchString(name):
		return name + "es"
	}
	return name + "s"
}

var (
	endsInY    = regexp.MustCompile(`[^aeiouAEIOU]y$`)
	endsInHiss = regexp.MustCompile(`(ss|us|x|ch|sh)$`)
)

// Lower returns name as an unexported one: "URLPath" becomes "urlPath".
func Lower(name string) string {
	runes := []rune(name)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]); i++ {
		if i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}
