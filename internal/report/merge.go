package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Merge adds what a part of the work found. Packages below the commands return
// such parts. The part's verdict and summary, if it has them, replace the report's.
func (r *Report) Merge(part *Report) {
	r.Verdict = cmp.Or(part.Verdict, r.Verdict)
	r.Summary = cmp.Or(part.Summary, r.Summary)
	r.Diff = cmp.Or(r.Diff, part.Diff)
	for _, warning := range part.Warnings {
		r.Warn("%s", warning)
	}
	for _, reason := range part.Against {
		r.Fail("%s", reason)
	}
	r.Hotspots = append(r.Hotspots, part.Hotspots...)
	r.Findings = append(r.Findings, part.Findings...)
	r.Trials = append(r.Trials, part.Trials...)
	r.Gates = append(r.Gates, part.Gates...)
	r.Uncompared = append(r.Uncompared, part.Uncompared...)
	r.Comparisons = append(r.Comparisons, part.Comparisons...)
	r.Decisions = append(r.Decisions, part.Decisions...)
	r.Lines = append(r.Lines, part.Lines...)
	r.Listings = append(r.Listings, part.Listings...)
	r.Shifts = append(r.Shifts, part.Shifts...)
	r.Benchmarks = append(r.Benchmarks, part.Benchmarks...)
	r.Scaling = append(r.Scaling, part.Scaling...)
	r.Checks = append(r.Checks, part.Checks...)
	r.Calls = cmp.Or(part.Calls, r.Calls)

	renamed := map[string]string{}
	for _, name := range part.AttachmentNames() {
		renamed[name] = r.Attach(name, part.Files[name], part.Decoded[name])
	}
	for _, e := range part.Evidence {
		e.File = cmp.Or(renamed[e.File], e.File)
		r.Evidence = append(r.Evidence, e)
	}
	// In this order "new:FILE" comes before "old:FILE", which is dropped if it is the same.
	for _, key := range slices.Sorted(maps.Keys(part.Sources)) {
		r.addSource(key, part.Sources[key])
	}
}

// Attach adds a file under name, or under "NAME-2.EXT" if that is taken, and
// returns the name that it got. decoded is what a reader made of it, or nil.
func (r *Report) Attach(name string, data []byte, decoded any) string {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	for n := 2; r.Files[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
	r.Files[name] = data
	if decoded != nil {
		r.Decoded[name] = decoded
	}
	return name
}

// addSource keeps a side's text under its own key, such as "old:FILE", only where it differs from FILE's.
func (r *Report) addSource(key, text string) {
	file := strings.TrimPrefix(strings.TrimPrefix(key, "old:"), "new:")
	plain, known := r.Sources[file]
	switch {
	case text == "": // marks source that does not match what was measured
		r.Sources[key] = ""
	case !known && !strings.HasPrefix(key, "old:"):
		r.Sources[file] = text
	case key != file && text != plain:
		r.Sources[key] = text
	}
}
