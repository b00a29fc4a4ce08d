package report

import (
	"encoding/json"
	"io"
	"slices"
)

// WriteJSON writes the report in its contractual form.
func (r *Report) WriteJSON(w io.Writer) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}

// NamedFiles lists the source files that the report points into.
func (r *Report) NamedFiles() []string {
	var files []string
	for _, h := range r.Hotspots {
		files = append(files, h.File)
	}
	for _, f := range r.Findings {
		files = append(files, f.File)
	}
	for _, t := range r.Trials {
		files = append(files, t.File)
	}
	for _, d := range r.Decisions {
		files = append(files, d.File)
	}
	for _, l := range r.Lines {
		files = append(files, l.File)
	}
	for _, l := range r.Listings {
		files = append(files, l.File)
	}
	for _, s := range r.Shifts {
		files = append(files, s.File)
	}
	for _, u := range r.Uncompared {
		files = append(files, u.File)
	}
	for _, e := range r.Evidence {
		if e.TraceFacts != nil {
			for _, place := range e.Places {
				files = append(files, place.File)
			}
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}
