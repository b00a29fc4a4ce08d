package regexpcompile

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

const cachedCompile = `var NAMEState struct {
	@sync.RWMutex
	byPattern map[@.string]*@regexp.Regexp
}

// NAME is regexp.Compile, but remembers the first 256 valid patterns.
func NAME(pattern @.string) (*@regexp.Regexp, @.error) {
	NAMEState.RLock()
	compiled := NAMEState.byPattern[pattern]
	NAMEState.RUnlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := @regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	NAMEState.Lock()
	defer NAMEState.Unlock()
	if NAMEState.byPattern == nil {
		NAMEState.byPattern = map[@.string]*@regexp.Regexp{}
	}
	if @.len(NAMEState.byPattern) < 256 {
		NAMEState.byPattern[pattern] = compiled
	}
	return compiled, nil
}`

const cachedMustCompile = `// NAME is regexp.MustCompile by way of COMPILE.
func NAME(pattern @.string) *@regexp.Regexp {
	if compiled, err := COMPILE(pattern); err == nil {
		return compiled
	}
	return @regexp.MustCompile(pattern)
}`

const cachedMatch = `// NAME is regexp.METHOD by way of COMPILE.
func NAME(pattern @.string, text TEXT) (@.bool, @.error) {
	compiled, err := COMPILE(pattern)
	if err != nil {
		return false, err
	}
	return compiled.METHOD(text), nil
}`

var textTypes = map[string]string{"Match": "[]@.byte", "MatchString": "@.string", "MatchReader": "@io.RuneReader"}

// cache keeps the Regexps of patterns that are only known at run time.
func (s site) cache() *rule.Draft {
	d := s.Draft(s.call, "keep each compiled pattern for later calls; errors and panics stay where they are")
	if strings.HasSuffix(s.name, "POSIX") {
		d.Refuse("the pattern is only known at run time")
		return d
	}
	if !s.fromFixedSet(s.call.Args[0]) {
		d.Review("the pattern is only known at run time; check that the same few come again, since the first 256 stay in memory")
	}
	s.reviewSharing(d)
	s.GuardOrder(d, s.call)
	helper := d.Helper("compileCached", cachedCompile)
	fill := strings.NewReplacer("COMPILE", helper, "METHOD", s.name, "TEXT", textTypes[s.name])
	if s.matches() {
		helper = d.Helper(rule.Lower(s.name)+"Cached", fill.Replace(cachedMatch))
	} else if s.name == "MustCompile" {
		helper = d.Helper("mustCompileCached", fill.Replace(cachedMustCompile))
	}
	d.Replace(s.call.Fun, helper)
	return d
}

// fromFixedSet reports whether the program's own text settles all the values of e.
func (s site) fromFixedSet(e ast.Expr) bool {
	return s.Repeatable(e) && !slices.ContainsFunc(s.Free(e), func(v *types.Var) bool {
		if s.Reassigned(v) || s.Def(v) == nil {
			return true
		}
		if loop, ok := s.Parent(s.Def(v)).(*ast.RangeStmt); ok {
			return !s.Constant(loop.X)
		}
		init, _ := s.Init(v)
		return !s.AlwaysConstant(v) && (init == nil || !s.fromFixedSet(init))
	})
}
