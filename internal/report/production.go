package report

// Production relates a run of tune to the saved profiles that chose what is hot.
type Production struct {
	// Profile names the files, and Unit is what their shares are of.
	Profile string `json:"profile"`
	Unit    string `json:"unit"`
	// Share is the part of the profile that is at the lines which the patch fixes.
	Share float64 `json:"share"`
	// EstimatedSaving is the part of the profile that the patch would save, if those lines
	// gain there as they did in the measurement. Nothing was measured in production.
	EstimatedSaving float64     `json:"estimated_saving"`
	Unmatched       []Unmatched `json:"unmatched,omitempty"`
	Unreached       []Unreached `json:"unreached,omitempty"`
}

// An Unmatched is a function of a profile that the source no longer has as it was.
type Unmatched struct {
	Func   string  `json:"func"` // with its package
	Share  float64 `json:"share"`
	Reason string  `json:"reason"`
}

// An Unreached is a hot line that no benchmark and no recorded call runs.
type Unreached struct {
	Place
	Share float64 `json:"share"`
	// Test is the outline of a test that would reach it.
	Test string `json:"test"`
}

// Estimate words the saving, or is empty if there is none.
func (p *Production) Estimate() string {
	if p.EstimatedSaving <= 0 {
		return ""
	}
	return "An estimate, not a measurement: the patch would save about " + Percent(p.EstimatedSaving) + " of " + Whole(p.Unit) + " in " + p.Profile +
		", where the lines that it fixes have " + Percent(p.Share) + "."
}
