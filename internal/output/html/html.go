// Package html renders a report as one page that needs no network. The
// overview is plain HTML; the other views are drawn by the page's scripts from
// data that it carries, compressed.
package html

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// data is what the scripts draw from. scripts/data.js describes the same shapes.
type data struct {
	Funcs    []stacks.Func      `json:"funcs"`
	Profiles []profileData      `json:"profiles"`
	Sources  []*source          `json:"sources"`
	Measures []string           `json:"measures"`
	Panels   map[string][]panel `json:"panels"`
}

// A page is what the templates see.
type page struct {
	*report.Report
	Assets *assets
	Data   data
	Packed template.HTML
	Views  []view
	// Omissions say what the page leaves out to stay small.
	Omissions []string

	sourceIndex map[string]int
	costed      map[costKey]bool
	samplePanel map[sampleKey]int
}

// A view is one tab. Draw names the script that draws it.
type view struct{ ID, Title, Draw string }

// Write writes the page.
func Write(w io.Writer, r *report.Report) error {
	static, err := loadAssets()
	if err != nil {
		return err
	}
	p := newPage(r)
	p.Assets = static
	if p.Packed, err = pack(p.Data); err != nil {
		return err
	}
	return static.templates.ExecuteTemplate(w, "page.html", p)
}

func newPage(r *report.Report) *page {
	p := &page{Report: r, Views: []view{{ID: "overview", Title: "Overview"}}}
	p.Data.Panels, p.samplePanel = map[string][]panel{}, map[sampleKey]int{}
	p.costed = map[costKey]bool{}
	p.addSources()
	p.addLineCosts()
	p.addProfiles()
	p.addFindingCosts()
	p.addPanels("samples", "Samples", p.samplePanels())
	p.addPanels("trace", "Trace", p.tracePanels())
	p.addPanels("collector", "Collector", append(p.collectorPanels(), p.knobPanels()...))
	p.addPanels("load", "Load", p.loadPanels())
	p.addPanels("service", "Service", p.servicePanels())
	p.addPanels("scaling", "Scaling", p.scalingPanels())
	if len(p.Data.Profiles) > 0 {
		p.Views = append(p.Views, view{"flame", "Flame graph", "flame"}, view{"calls", "Call graph", "calls"})
	}
	if len(p.Data.Sources) > 0 {
		p.Views = append(p.Views, view{"source", "Source", "source"})
	}
	return p
}

func (p *page) omit(format string, args ...any) {
	p.Omissions = append(p.Omissions, fmt.Sprintf(format, args...))
}

// pack returns the data as JSON, gzipped, in base64, in which nothing can be taken for markup.
func pack(d data) (template.HTML, error) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, 4) // twice as quick as the default, and nearly as small
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(d); err != nil {
		return "", err
	}
	if err := w.Close(); err != nil {
		return "", err
	}
	return template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes())), nil
}
