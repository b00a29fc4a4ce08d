// Package rule says what a rule is: one cause of slowness, with its words, the
// analysis pass that finds it, the evidence that makes it matter, and its edits.
package rule

import (
	"go/token"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

// A Rule is one cause.
type Rule struct {
	ID   string // as in the report: regexp-compile
	Area string // the group it is listed in: Allocation
	// Title is the subject of a headline: "compiling a regexp on every call".
	Title  string
	Why    string
	Remedy string
	// Before and After are Go fragments that show the change.
	Before, After string
	// HoldsBack lists where the rule gives no edit, or one of grade Review.
	HoldsBack []string
	// Find looks for the cause in one package. It is nil for a cause that only measurements show.
	Find func(*Pass)
}

// A Match is one place where a rule's cause stands in the source. It becomes a
// finding only if measurements show that it costs something.
type Match struct {
	Rule *Rule
	Pkg  string // import path
	// Func is the enclosing function as a profile names it, less the package.
	Func string
	// File is absolute. Line, Column and EndColumn bound the underline.
	File                    string
	Line, Column, EndColumn int
	// Title, Why and Remedy are the rule's, or words that fit this place better.
	Title, Why, Remedy string
	// Costs say which samples of a profile this cause accounts for.
	Costs []Cost
	// Fixes are alternatives, the most promising first. There are none where
	// the rule can only advise; Withheld then says why.
	Fixes    []Fix
	Withheld string
	// Doubtful marks an edit that pays only in hot code, or only for some inputs.
	Doubtful bool

	pos, end token.Pos
}

// StandsAlone reports whether m is worth a person's time with no measurement behind it.
func (m Match) StandsAlone() bool { return len(m.Fixes) > 0 && !m.Doubtful }

// A Cost selects the samples that have a frame in a range of lines.
type Cost struct {
	File     string
	From, To int // inclusive
	// Under, if set, also wants one of these functions between that frame and
	// the leaf. Each is a prefix of a name in a profile, such as "regexp.compile"
	// or "runtime.growslice". Allocation profiles leave out the runtime's frames,
	// so there an entry in package runtime selects what the line itself allocates.
	Under []string
	// Except drops the samples that have one of these functions between that frame and the leaf.
	Except []string
	// Own, if set, also selects the samples whose leaf is that frame, and with no Under only those.
	Own bool
}

// A Grade says how sure a rule is that its edit keeps the behaviour.
type Grade string

// The grades.
const (
	Safe   Grade = "safe"   // no caller can tell
	Review Grade = "review" // something could differ, and Check says what
)

// A Fix is one edit that removes a cause.
type Fix struct {
	// Summary says what it does and why that is the same: "use strconv.Itoa;
	// r.ID is a plain int, so the text is identical".
	Summary string
	Grade   Grade
	Check   string
	// Provable marks a fix of grade Review whose every doubt the gates can settle.
	Provable bool
	Change   edit.Change
	// RuleCode is the code in the change that is the rule's own and is tested with it: helpers, and
	// guards for rare cases. The user's inputs need not reach all of its branches.
	RuleCode []string
}
