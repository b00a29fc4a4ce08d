package report

// An Outcome is what became of a trial.
type Outcome string

// The outcomes.
const (
	Kept      Outcome = "kept"
	Withheld  Outcome = "withheld" // won, but needs -risky
	NoGain    Outcome = "no-gain"
	Slower    Outcome = "slower"
	Undecided Outcome = "inconclusive"
	Rejected  Outcome = "failed"   // by a gate
	NotProven Outcome = "unproven" // a gate left something unchecked, and -allow does not name it
	Untried   Outcome = "untried"
)

// Proposed is both the rule and the grade of a trial whose change came from an outside command.
const Proposed = "proposed"

// A Trial is one edit or setting that was put to the gates and the referee.
type Trial struct {
	ID      string  `json:"id"`
	Rule    string  `json:"rule"`
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Grade   string  `json:"grade"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Summary says what the edit does; Check, what to look at in one of grade review.
	Summary string `json:"summary,omitempty"`
	Check   string `json:"check,omitempty"`
	Diff    string `json:"diff,omitempty"`
	Setting string `json:"setting,omitempty"`
	// Next is what to do about a trial that was not kept, in whole sentences.
	Next string `json:"next,omitempty"`
	// Output names the attachment that holds what a proposer printed.
	Output string `json:"output,omitempty"`
	// SetAside lists the files that a proposer changed, and that are no part of its proposal.
	SetAside []string `json:"set_aside,omitempty"`

	Gates       []Gate       `json:"gates,omitempty"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
}

// A Verdict is the referee's word on one row, or the word on a whole change.
type Verdict string

// The verdicts.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Same         Verdict = "same"
	Inconclusive Verdict = "inconclusive"
	// Only a whole change gets these.
	Refused  Verdict = "refused"  // a gate failed
	Unproven Verdict = "unproven" // a gate left something unchecked
)

// A Method is how the pairs of a comparison were taken.
type Method string

// The methods.
const (
	Duet  Method = "duet"  // both sides at once on one core, by CPU time
	Turns Method = "turns" // one after the other, by the clock
)

// Pairs words a number of pairs that were taken so: "31 pairs in turns".
func (m Method) Pairs(n int) string {
	if m == "" {
		return Plural(n, "pair")
	}
	return Plural(n, "pair") + " in " + string(m)
}

// A Comparison is one workload in one unit, old against new.
type Comparison struct {
	Pkg   string `json:"pkg"`
	Name  string `json:"name"` // without the Benchmark prefix and the -N suffix
	Procs int    `json:"procs"`
	Unit  string `json:"unit"`
	// Old and New are medians; 0 on a side that has no samples.
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	NOld int     `json:"n_old"`
	NNew int     `json:"n_new"`
	// Ratio is new / old, nil where old is 0. Low and High are nil where there
	// are too few samples for an interval.
	Ratio   *float64 `json:"ratio"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict"`
	// Method is empty for samples that pitstop did not take. WhyTurns says what ruled out a duet.
	Method   Method `json:"method,omitempty"`
	WhyTurns string `json:"why_turns,omitempty"`
	// Note says what an inconclusive row leaves possible and what would settle it.
	Note string `json:"note,omitempty"`

	// OldSamples and NewSamples are in time order. Where Paired is set, equal
	// indexes were taken back to back.
	OldSamples []float64 `json:"old_samples,omitempty"`
	NewSamples []float64 `json:"new_samples,omitempty"`
	Paired     bool      `json:"paired,omitempty"`
}
