// Package report defines the one value that every command makes and every
// renderer shows. Its JSON form is a contract: add fields, never rename one.
package report

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Schema is the version of the JSON form that this build writes.
const Schema = 1

// A Report is all that one command found out.
type Report struct {
	Schema  int    `json:"schema"`
	Command string `json:"command"`
	// Verdict is the one word on the change that compare or tune judged.
	Verdict Verdict `json:"verdict,omitempty"`
	// Summary is the outcome in a sentence or two.
	Summary  string   `json:"summary,omitempty"`
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Against lists the reasons for exit status 1.
	Against []string `json:"against,omitempty"`

	Run     *Run     `json:"run,omitempty"`
	Options *Options `json:"options,omitempty"`

	Hotspots    []Hotspot    `json:"hotspots,omitempty"`
	Findings    []Finding    `json:"findings,omitempty"`
	Trials      []Trial      `json:"trials,omitempty"`
	Gates       []Gate       `json:"gates,omitempty"`
	Uncompared  []Uncompared `json:"uncompared,omitempty"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	Patch       string       `json:"patch"`
	Decisions   []Decision   `json:"decisions,omitempty"`
	Evidence    []Evidence   `json:"evidence,omitempty"`
	Calls       *Calls       `json:"calls,omitempty"`

	Lines      []LineCost  `json:"lines,omitempty"`
	Listings   []Listing   `json:"listings,omitempty"`
	Shifts     []Shift     `json:"shifts,omitempty"`
	Benchmarks []Benchmark `json:"benchmarks,omitempty"`
	Scaling    []Scaling   `json:"scaling,omitempty"`
	Checks     []Check     `json:"checks,omitempty"`
	Rules      []RuleDoc   `json:"rules,omitempty"`
	Shown      *Shown      `json:"shown,omitempty"`
	Production *Production `json:"production,omitempty"`
	Skill      string      `json:"skill,omitempty"`

	// Diff is the change that compare judged, as far as it is in Go source.
	Diff string `json:"diff,omitempty"`

	// Sources holds the text, as it was measured, of each file that the report
	// names. Files holds attachments such as profiles, by their name in the
	// run's folder. Both are stored beside the JSON, not in it.
	Sources map[string]string `json:"-"`
	Files   map[string][]byte `json:"-"`
	// Decoded holds what a reader has already made of some of Files, so that a large one is not parsed twice.
	Decoded map[string]any `json:"-"`
}

// A Run says when, where and by what a report was made.
type Run struct {
	ID      string    `json:"id,omitempty"` // the name of its folder; empty if it was not stored
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Version string    `json:"version"`
	Go      string    `json:"go,omitempty"`
	Module  string    `json:"module,omitempty"`
	// ModuleDir is the module's folder in its repository, if it is not the root. Only vet sets it.
	ModuleDir string `json:"module_dir,omitempty"`
	// Attachments names the profiles, samples and other files in its folder.
	Attachments []string `json:"attachments,omitempty"`
	// Name is what the command line called its folder, which tells it from others of the same ID.
	Name string `json:"-"`
	// Interrupted is set when Ctrl-C ended the run early.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Options records the choices that bear on how a verdict is to be read.
type Options struct {
	Goal      string   `json:"goal,omitempty"`
	Rules     string   `json:"rules,omitempty"`
	TestFlags string   `json:"testflags,omitempty"`
	Risky     bool     `json:"risky,omitempty"`
	Written   bool     `json:"written,omitempty"` // the patch is already in the source
	Threshold float64  `json:"threshold,omitempty"`
	FailOn    string   `json:"fail_on,omitempty"`
	Allow     []string `json:"allow,omitempty"` // the gates that -allow named
	Shard     string   `json:"shard,omitempty"`
	Old       string   `json:"old,omitempty"` // what the two sides of a comparison are
	New       string   `json:"new,omitempty"`
}

// New returns an empty report of the named command.
func New(command string) *Report {
	return &Report{Schema: Schema, Command: command, Sources: map[string]string{}, Files: map[string][]byte{}, Decoded: map[string]any{}}
}

// Warn adds a warning, unless the report already has it.
func (r *Report) Warn(format string, args ...any) {
	r.Warnings = appendOnce(r.Warnings, fmt.Sprintf(format, args...))
}

// Fail adds a reason for exit status 1, unless the report already has it.
func (r *Report) Fail(format string, args ...any) {
	r.Against = appendOnce(r.Against, fmt.Sprintf(format, args...))
}

// AttachmentNames lists the keys of Files in order.
func (r *Report) AttachmentNames() []string { return slices.Sorted(maps.Keys(r.Files)) }

func appendOnce(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
