package rules

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Docs describes the rules with the given ids, or with none, all of them.
func Docs(ids ...string) ([]report.RuleDoc, error) {
	for _, id := range ids {
		if ByID(id) == nil {
			return nil, unknown(id)
		}
	}
	var docs []report.RuleDoc
	for _, r := range All {
		if len(ids) == 0 || slices.Contains(ids, r.ID) {
			docs = append(docs, report.RuleDoc{
				ID: r.ID, Area: r.Area, Title: r.Title, Why: r.Why, Remedy: r.Remedy, Before: r.Before, After: r.After, HoldsBack: r.HoldsBack,
			})
		}
	}
	return docs, nil
}

func unknown(id string) error {
	var similar []string
	for _, r := range All {
		shares := func(word string) bool { return len(word) > 2 && strings.Contains(strings.ToLower(id), word) }
		if slices.ContainsFunc(strings.Split(r.ID, "-"), shares) {
			similar = append(similar, r.ID)
		}
	}
	return problem.New("there is no rule %q", id).Showing(strings.Join(similar, "\n")).Advise("See the list of ids.").Try("pitstop rules")
}
