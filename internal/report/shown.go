package report

import (
	"fmt"
	"strings"
	"time"
)

// Shown is what the show command was asked to print.
type Shown struct {
	Runs     []StoredRun `json:"runs,omitempty"`
	Profiles []Breakdown `json:"profiles,omitempty"`
	// Written lists the files that were made.
	Written []string `json:"written,omitempty"`
	// Opened is the page that was handed to a browser.
	Opened string `json:"opened,omitempty"`
}

// A StoredRun is one row of the list of runs.
type StoredRun struct {
	ID      string    `json:"id"`
	Command string    `json:"command,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Summary string    `json:"summary"` // or why the run cannot be read
}

// A Breakdown is one sample type of one profile, by function. With a Base,
// every cost is the profile's less the base's, and Total is still the profile's.
type Breakdown struct {
	Source string  `json:"source"`
	Base   string  `json:"base,omitempty"`
	Type   string  `json:"type"`
	Unit   string  `json:"unit"`
	Total  float64 `json:"total"`
	// BaseTotal is the whole of the base.
	BaseTotal float64 `json:"base_total,omitempty"`
	// Lost is set for a profile that is itself a difference, as heap?seconds=30 gives.
	// Total is then its gains plus its losses, as in pprof, and Lost the losses.
	Lost      *float64       `json:"lost,omitempty"`
	Functions []FunctionCost `json:"functions"`
	// Omitted counts the cheaper functions that are not in Functions.
	Omitted int `json:"omitted,omitempty"`
}

// Costs are the three ways to charge a function or a line.
type Costs struct {
	Flat       float64 `json:"flat"`       // in its own instructions
	Cumulative float64 `json:"cumulative"` // in it and all that it calls
	Own        float64 `json:"own"`        // in it and the libraries that it calls; 0 outside the user's code
}

// A FunctionCost is one function's costs. Lines is filled only for a listing.
type FunctionCost struct {
	Name string `json:"name"` // with its package
	File string `json:"file,omitempty"`
	Costs
	Lines []ListedLine `json:"lines,omitempty"`
}

// A ListedLine is one line of a listing. Text is empty where the source is not at hand.
type ListedLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	Costs
}

// IsDifference reports whether the costs are changes from a base.
func (b Breakdown) IsDifference() bool { return b.Base != "" || b.Lost != nil }

// Title names the breakdown and gives its whole: "run.pprof, heap: 52.0MiB (inuse_space)".
func (b Breakdown) Title() string {
	total := strings.Replace(withUnit(b.Total, b.Unit), " count", "", 1)
	if b.Lost != nil {
		total = fmt.Sprintf("%s of change, %s gained and %s lost", total, Quantity(b.Total-*b.Lost, b.Unit), Quantity(*b.Lost, b.Unit))
	} else if b.IsDifference() {
		total = Quantity(b.BaseTotal, b.Unit) + " → " + total
	}
	if strings.Contains(b.Source, ", "+b.Type) {
		return b.Source + ": " + total
	}
	return b.Source + ": " + total + " (" + b.Type + ")"
}

// Cells words flat, cumulative and own cost, each as an amount and a share of
// the whole; in a difference, of the base.
func (b Breakdown) Cells(c Costs) []string {
	whole, cells := b.Total, []string(nil)
	if b.BaseTotal > 0 {
		whole = b.BaseTotal
	}
	for _, cost := range []float64{c.Flat, c.Cumulative, c.Own} {
		sign := ""
		if b.IsDifference() && cost > 0 {
			sign = "+"
		}
		// Sides that cancel may leave a rounding error.
		if share := cost / whole; share > 1e-12 || share < -1e-12 {
			cells = append(cells, sign+Quantity(cost, b.Unit), sign+Percent(share))
		} else {
			cells = append(cells, ".", "")
		}
	}
	return cells
}
