package finding

import (
	"context"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules/escape"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Run is Join that finds the matches itself: it loads the packages that have
// cost, runs the rules on them and asks the compiler about them. If any of that
// fails, or ctx ends, the result has the hotspots and a warning.
func Run(ctx context.Context, v variant.Variant, workloads []*profile.Recording, opts Options) *Result {
	r := charge(v, workloads)
	var matches []rule.Match
	if costly := r.costlyPackages(); len(costly) > 0 {
		matches = r.examine(ctx, costly, opts.Rules)
	}
	r.judge(matches, opts)
	r.judgeSigns(matches, opts)
	r.settle(opts.Goal)
	r.sortFindings(opts)
	return r
}

// costlyPackages lists the user's packages that have a real part of some cost in them or below them.
func (r *Result) costlyPackages() []string {
	if r.src.Project == nil {
		return nil
	}
	costly := map[string]bool{}
	for _, b := range r.workloads {
		for _, a := range b.breakdowns {
			cumulative := map[string]float64{}
			for i := range a.stacks {
				e, previous := &a.stacks[i], ""
				for _, frame := range e.stack {
					if at := &e.table.sites[frame]; at.role == own && at.path != "" && at.Pkg != previous {
						cumulative[at.Pkg] += e.value
						previous = at.Pkg
					}
				}
			}
			for pkg, value := range cumulative {
				costly[pkg] = costly[pkg] || value >= minSmall*a.total
			}
		}
	}
	maps.DeleteFunc(costly, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(costly))
}

func (r *Result) examine(ctx context.Context, importPaths []string, rules []*rule.Rule) []rule.Match {
	v := r.src.Variant
	type compiled struct {
		*compiler.Output
		err error
	}
	done := make(chan compiled, 1)
	go func() {
		out, err := compiler.Compile(ctx, v, importPaths, compiler.Options{Assembly: r.isListed})
		done <- compiled{out, err}
	}()
	pkgs, err := analysis.Load(ctx, v, importPaths...)
	var matches []rule.Match
	if err == nil {
		matches, err = rule.Run(pkgs, v.ReadFile, rules)
	}
	decided := <-done
	if ctx.Err() != nil {
		return matches
	}
	if err != nil {
		r.RulesErr = err
		r.warnOf([]string{problem.FirstLine(err)}, "Some causes could not be looked for: %s.")
	}
	if decided.err != nil {
		r.warnOf([]string{problem.FirstLine(decided.err)}, "The compiler's decisions are missing, and causes may be: %s.")
		return matches
	}
	r.listDecisions(decided.Output)
	r.listAssembly(decided.Output)
	if slices.Contains(rules, escape.Rule) {
		escapes := escape.Matches(pkgs, decided.Output, matches)
		matches = append(matches, slices.DeleteFunc(escapes, func(m rule.Match) bool { return r.src.isSilenced(m.File, m.Line, m.Rule.ID) })...)
	}
	return matches
}
