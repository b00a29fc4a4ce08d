package rules

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// ByID returns the rule with the given id, or nil.
func ByID(id string) *rule.Rule {
	if i := slices.IndexFunc(All, func(r *rule.Rule) bool { return r.ID == id }); i >= 0 {
		return All[i]
	}
	return nil
}

// A Selection is the value of -rules. The zero value allows every rule.
type Selection struct{ only, except []string }

// none is the word that selects no rule.
const none = "none"

// Select reads a list such as "fmt-formatting,slice-growth", "-read-all" or "none".
// Besides the rules' ids, it accepts those in extra.
func Select(list string, extra ...string) (Selection, error) {
	var s Selection
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		id, excluded := strings.CutPrefix(word, "-")
		isKnown := ByID(id) != nil || slices.Contains(extra, id)
		if !isKnown && word != none {
			return s, problem.New("-rules names %q, and there is no such rule", id).Advise("See the list of ids.").Try("pitstop rules")
		}
		if excluded {
			s.except = append(s.except, id)
		} else {
			s.only = append(s.only, id)
		}
	}
	return s, nil
}

// Allows reports whether the rule with the given id is selected.
func (s Selection) Allows(id string) bool {
	return !slices.Contains(s.except, id) && (len(s.only) == 0 || slices.Contains(s.only, id))
}

// Names reports whether the list asks for the rule by its id.
func (s Selection) Names(id string) bool { return slices.Contains(s.only, id) }
