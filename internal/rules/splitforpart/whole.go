package splitforpart

import (
	"fmt"

	"github.com/pitstop/pitstop/internal/rule"
)

// fewParts is how many parts are given room where the code uses the slice as a whole. It fits any frame.
const fewParts = 8

// wholeOnStack is onStack for a slice that the function changes, joins or appends to, but does not let go of.
func (s *split) wholeOnStack() *rule.Draft {
	if s.pkg != "strings" || len(s.call.Args) < 2 || s.separator() == "" {
		return nil
	}
	if !s.IgnoresRoom(s.call) || s.RunsOnce(s.call) {
		return nil
	}
	room := int64(fewParts)
	if s.fn == "SplitN" {
		limit, known := s.IntValue(s.call.Args[2])
		if !known || limit == 0 {
			return nil // a limit of 0 gives nil
		}
		if limit > 0 {
			room = min(room, limit)
		}
	}
	d := s.Draft(s.call, "collect the parts in a small slice on the stack")
	d.ReplaceRange(s.call.Pos(), s.call.Lparen+1, fmt.Sprintf("%s(%s([]%s, 0, %d), ", d.Helper("appendSplit", appendSplit), d.Builtin("make"), d.Builtin("string"), room))
	if s.fn == "Split" {
		d.InsertAfter(s.call.Args[1], ", -1")
	}
	return d
}

// findWhole reports a split of which the code wants all, if that can stay on the stack.
func (s *split) findWhole(site rule.Site) {
	if d := s.wholeOnStack(); d != nil {
		site.Title = "allocating a slice of parts that never leaves its function"
		site.Why = "Split counts the parts, allocates a slice for them, and then goes through the text again."
		site.Remedy = "Append the parts to a small slice of constant capacity, which stays on the stack."
		site.Fixes, site.Doubtful = []*rule.Draft{d}, true
		s.Found(site)
	}
}
