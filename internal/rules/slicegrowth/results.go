package slicegrowth

import (
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/twin"
)

// results joins the growth within a function with what its callers do with the
// result, so that one cost gives one match.
type results struct {
	*rule.Pass
	targets map[analysis.Place]*target
	twins   []rule.Site
	// leads holds the twin of the function that builds its result in a variable.
	leads map[*types.Var]*rule.Site
	// covered holds the variables whose growth a twin's fix takes away.
	covered map[*types.Var]bool
}

func (r *results) findTwins() {
	matches := slices.DeleteFunc(twin.Find(r.Pass), func(m twin.Match) bool { return m.Fix.Refused() })
	r.twins = make([]rule.Site, len(matches))
	r.leads, r.covered = map[*types.Var]*rule.Site{}, map[*types.Var]bool{}
	for i, m := range matches {
		r.twins[i] = rule.Site{
			Node: m.Node, Costs: m.Costs, Fixes: []*rule.Draft{m.Fix}, Doubtful: true,
			Title:  "building a result of " + m.Name + " that is only copied or read",
			Why:    "Each call allocates its result, and the caller drops that as soon as it has used it.",
			Remedy: "Have the function append or write to a buffer that its caller gives it.",
		}
		if m.Grown[0] != nil {
			r.leads[m.Grown[0]] = &r.twins[i]
		}
		for _, v := range m.Grown {
			r.covered[v] = v != nil
		}
		for _, dest := range m.Destinations {
			if t := r.targets[r.PlaceIn(r.Func(dest), dest)]; t != nil && analysis.Is[*types.Slice](r.Under(dest)) && t.reliance() != "" {
				m.Fix.Prove("%s now grows in other steps, and %s", r.Text(dest), t.reliance())
			}
		}
	}
}

// found reports the growth of v, which may be nil, unless a twin's match stands for it.
func (r *results) found(site rule.Site, v *types.Var) {
	standsAlone := len(site.Fixes) > 0 && !site.Fixes[0].Refused() && !site.Doubtful
	switch lead := r.leads[v]; {
	case lead != nil && standsAlone:
		// With no profile, only the smaller edit is sure to pay.
		site.Costs, site.Fixes = append(site.Costs, lead.Costs...), append(site.Fixes, lead.Fixes...)
		*lead = site
	case lead != nil:
		lead.Fixes = append(lead.Fixes, site.Fixes...)
	case standsAlone || !r.covered[v]:
		r.Found(site)
	}
}

func (r *results) reportTwins() {
	for _, site := range r.twins {
		r.Found(site)
	}
}
