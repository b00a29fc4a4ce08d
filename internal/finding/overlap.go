package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules/repeatedcall"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// This file makes the findings add up: a sample that several select counts for one of them.

// A claim is one selector's hold on a stack, by way of the frame at depth.
type claim struct {
	selector
	depth int
}

// An account is what one finding is left with in one breakdown.
type account struct {
	portion
	// ceded is what it selects too, but is counted for other findings, by their index.
	ceded map[int]float64
	// byLine divides the portion among the lines that are charged with it.
	byLine     map[report.Place]float64
	here       float64 // the part of it that has the finding's own line on its stack
	background float64 // the part of it that ran on the runtime's own goroutines
}

// settle gives each sample to one of the findings that are to be reported. One that is left
// with too little becomes Small, so that its fix is still tried. Shares keep all that it selects.
func (r *Result) settle(goal string) {
	var reported []*Finding
	byLine := map[fileLine][]selector{}
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Small {
			addSelectors(byLine, f.Match, len(reported), f.isSign)
			reported = append(reported, f)
		}
	}
	accounts := make([][]*account, len(reported))
	r.eachBreakdown(byLine, func(a *breakdown, byFrame map[*table][][]selector) {
		for i, own := range a.shareOut(byFrame, reported) {
			accounts[i] = append(accounts[i], own)
		}
	})
	leads := make([]*account, len(reported))
	for i, f := range reported {
		leads[i] = r.reduce(f, accounts[i], goal)
	}
	for i, f := range reported {
		noteOverlaps(f, leads[i], reported)
	}
}

// shareOut gives each stack to the strongest claim on it.
func (a *breakdown) shareOut(byFrame map[*table][][]selector, findings []*Finding) map[int]*account {
	accounts := map[int]*account{}
	var claims []claim
	for i := range a.stacks {
		e := &a.stacks[i]
		if claims = e.claims(byFrame[e.table], claims[:0]); len(claims) == 0 {
			continue
		}
		winner := slices.MinFunc(claims, func(x, y claim) int { return compareClaims(x, y, findings) })
		for _, c := range claims {
			if accounts[c.match] == nil {
				accounts[c.match] = &account{portion: portion{breakdown: a}, ceded: map[int]float64{}, byLine: map[report.Place]float64{}}
			}
			if c.match != winner.match {
				accounts[c.match].ceded[winner.match] += e.value
			}
		}
		own := accounts[winner.match]
		own.value, own.samples = own.value+e.value, own.samples+e.samples
		own.byLine[e.site().Place] += e.value
		if e.passesThrough(findings[winner.match].Place) {
			own.here += e.value
		}
		if e.handedOver {
			own.background += e.value
		}
	}
	return accounts
}

func (e *stackCost) passesThrough(line report.Place) bool {
	return slices.ContainsFunc(e.stack, func(frame int32) bool {
		at := &e.table.sites[frame]
		return at.Line == line.Line && at.File == line.File
	})
}

// compareClaims puts first the claim that best explains a cost.
func compareClaims(x, y claim, findings []*Finding) int {
	a, b := findings[x.match], findings[y.match]
	// Work that need not be done at all comes before how it is done.
	isNeedless := func(m *rule.Match) bool { return m.Rule.Area == repeatedcall.Rule.Area && len(m.Fixes) > 0 }
	return cmp.Or(
		order.FalseFirst(a.isSign, b.isSign),
		order.FalseFirst(!isNeedless(a.Match), !isNeedless(b.Match)),
		order.FalseFirst(len(a.Match.Fixes) == 0, len(b.Match.Fixes) == 0),
		cmp.Compare(x.depth, y.depth),
		order.FalseFirst(len(x.Under) == 0, len(y.Under) == 0),
		cmp.Compare(x.match, y.match),
	)
}

// reduce gives f the cost that it is left with, and returns the account that its headline comes from.
func (r *Result) reduce(f *Finding, accounts []*account, goal string) *account {
	var portions []portion
	for _, own := range accounts {
		portions = append(portions, own.portion)
	}
	if f.isSign {
		portions = withoutHeld(portions)
	}
	if left, ok := r.finding(f.Match, portions, goal); ok && !left.Small {
		f.Finding = left.Finding
	} else {
		f.Small = true
	}
	lead := accounts[max(0, slices.IndexFunc(accounts, func(own *account) bool {
		return own.breakdown.unit == f.Unit && own.breakdown.workload.Name == f.Workload
	}))]
	if !f.Small {
		f.standOnCost(lead)
		if note := report.Background(f.ShareOrZero(), lead.background/lead.breakdown.total); note != "" {
			f.Details = append(f.Details, note)
		}
	}
	return lead
}

// standOnCost moves a finding whose own line has next to none of its cost to the line that has most.
// A gzip.Writer, for one, sets up its tables at the first write.
func (f *Finding) standOnCost(own *account) {
	const nextToNone, enoughSamples = 0.05, 20
	if own.samples < enoughSamples || own.here >= nextToNone*own.value || f.isSign {
		return
	}
	costliest := slices.MinFunc(slices.Collect(maps.Keys(own.byLine)), func(x, y report.Place) int {
		return cmp.Or(cmp.Compare(own.byLine[y], own.byLine[x]), comparePlaces(x, y))
	})
	f.Details = append(f.Details, fmt.Sprintf("the cost falls on this line; the code to change is at %s", f.FileLine()))
	f.Place, f.Column, f.EndColumn = costliest, 0, 0
}

// noteOverlaps says where the rest of what f selects is counted.
func noteOverlaps(f *Finding, own *account, findings []*Finding) {
	for _, i := range slices.Sorted(maps.Keys(own.ceded)) {
		other, share := findings[i], own.ceded[i]/own.breakdown.total
		switch {
		case share < minTime || other.Small:
		case !f.Small:
			f.Details = append(f.Details, fmt.Sprintf("it has a part in another %s, which is counted for %s at %s", report.Percent(share), other.Cause, other.FileLine()))
		case f.Cause != other.Cause && f.Workload == other.Workload && f.Unit == other.Unit:
			other.Details = append(other.Details, fmt.Sprintf("this includes %s that is also %s at %s", report.Percent(share), f.Cause, f.FileLine()))
		}
	}
}
