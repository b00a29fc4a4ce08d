package regexpcompile

import (
	"go/ast"
	"go/types"
	"regexp/syntax"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

// lightSize bounds the instructions and class bounds of a pattern that is
// compiled at start-up, which then takes some tens of microseconds.
const lightSize = 400

// hoist moves a constant pattern to package level:
//
//	ok, _ := regexp.MatchString(`^a+$`, s)   =>   ok := sPattern.MatchString(s)
func (s site) hoist() *rule.Draft {
	d := s.Draft(s.Top(s.call), "compile the pattern once, at package level; it is constant, and a Regexp is safe for concurrent use")
	s.reviewSharing(d)
	compiler, flags := "MustCompile", syntax.Perl
	if strings.HasSuffix(s.name, "POSIX") {
		compiler, flags = "MustCompilePOSIX", syntax.POSIX
	}
	pattern, known := s.KnownString(s.call.Args[0])
	size, err := measure(pattern, flags)
	switch {
	case err != nil:
		d.Refuse("the pattern is invalid: %v", err)
		return d
	case strings.Contains(pattern, "(?<") && !s.GoAtLeast(s.call, "go1.22"):
		d.Refuse("the pattern is invalid before Go 1.22")
		return d
	case !known && s.matches():
		// Without the text there is no telling that the error can go.
		return s.cache()
	}

	value := rule.Value{At: s.call, Name: s.patternName(), From: s.call.Args[0], Light: known && size <= lightSize, NoPanic: known}
	if !known {
		value.From, value.Type, value.Expr = s.call, s.TypeOf(s.call), s.Lifted(d, s.call)
		d.Replace(s.call, s.Once(d, value))
		return d
	}
	value.Type = types.NewPointer(s.Callee(s.call).Pkg().Scope().Lookup("Regexp").Type())
	value.Expr = rule.Std("regexp."+compiler) + "(" + s.Lifted(d, s.call.Args[0]) + ")"
	switch re := s.Once(d, value); {
	case s.matches():
		s.Succeed(d, s.call, re+"."+s.name+"("+s.Text(s.call.Args[1])+")")
	case s.name == compiler:
		s.Substitute(d, s.call, re)
	default:
		s.Succeed(d, s.call, re)
	}
	return d
}

// measure returns a size that the cost of compiling a pattern follows.
func measure(pattern string, flags syntax.Flags) (int, error) {
	tree, err := syntax.Parse(pattern, flags)
	if err != nil {
		return 0, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return 0, err
	}
	size := 0
	for _, inst := range prog.Inst {
		size += 1 + len(inst.Rune)/2
	}
	return size, nil
}

// patternName names the Regexp after its variable, or after what it is matched against.
func (s site) patternName() string {
	if s.matches() {
		return s.NameAfter(s.call, s.Var(s.call.Args[1]), "Pattern")
	}
	if _, chained := s.Parent(s.call).(*ast.SelectorExpr); chained {
		return s.NameAfter(s.call, nil, "Pattern")
	}
	return s.NameFor(s.call, "Pattern")
}
