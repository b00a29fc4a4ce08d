package html

import (
	"math"
	"strconv"

	"github.com/pitstop/pitstop/internal/report"
)

// A panel is charts that belong together. A view with several offers a choice.
type panel struct {
	Label  string  `json:"label"`
	Facts  []fact  `json:"facts"`
	Charts []chart `json:"charts,omitempty"`
	// Zooms says that the charts share an x axis, which can be zoomed.
	Zooms bool   `json:"zooms"`
	Note  string `json:"note"`
	// Alarm is what went wrong, such as requests that failed.
	Alarm  string  `json:"alarm"`
	Tables []table `json:"tables,omitempty"`
}

// A fact is one figure of a panel.
type fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Tone is a verdict, whose colour it takes.
	Tone report.Verdict `json:"tone,omitempty"`
}

func (pn *panel) addFact(name, value string) {
	pn.Facts = append(pn.Facts, fact{Name: name, Value: value})
}

type table struct {
	// Align has a letter for each column: n for a name, r for a figure, l for words.
	Align   string   `json:"align"`
	Heading []string `json:"heading"`
	Rows    [][]link `json:"rows"`
}

// addTable adds a table of at most maxTableRows items, unless there are none.
func addTable[T any](pn *panel, align string, heading []string, items []T, row func(T) []link) {
	const maxTableRows = 50
	t := table{Align: align, Heading: heading}
	for _, item := range items[:min(len(items), maxTableRows)] {
		t.Rows = append(t.Rows, row(item))
	}
	if len(items) > maxTableRows {
		t.Rows = append(t.Rows, cells("and "+report.Count(len(items)-maxTableRows)+" more"))
	}
	if len(items) > 0 {
		pn.Tables = append(pn.Tables, t)
	}
}

// cells returns cells that link nowhere.
func cells(texts ...string) []link {
	row := make([]link, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// A chart is series over one x axis, whose values ascend.
type chart struct {
	Title string `json:"title"`
	axis
	YUnit string `json:"yUnit"`
	// Labels are written beside the points.
	Labels []string `json:"labels"`
	// Floating lets y start above 0.
	Floating bool `json:"floating"`
	// Log is for values so far apart that the smaller would lie flat.
	Log    bool     `json:"log"`
	Height int      `json:"height"` // in pixels; 0 for the usual
	Series []series `json:"series"`
}

type axis struct {
	XLabel string  `json:"xLabel"`
	XUnit  string  `json:"xUnit"`
	X      numbers `json:"x"`
	// Ticks are names that stand for the values of X.
	Ticks []string `json:"ticks"`
}

// A series has one value for each x. scripts/chart.js has the styles, and styles/base.css the colours.
type series struct {
	Label  string  `json:"label"`
	Style  string  `json:"style"`
	Color  string  `json:"color"`
	Values numbers `json:"values"`
}

// numbers are written with the seven digits that a drawing can use, and null for a gap.
type numbers []float64

var gap = math.NaN()

func (ns numbers) MarshalJSON() ([]byte, error) {
	if ns == nil {
		return []byte("null"), nil
	}
	text := []byte{'['}
	for i, n := range ns {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(n) || math.IsInf(n, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, n, 'g', 7, 64)
		}
	}
	return append(text, ']'), nil
}

// tabulate returns f of 0 to n-1.
func tabulate(n int, f func(i int) float64) numbers {
	ns := make(numbers, n)
	for i := range ns {
		ns[i] = f(i)
	}
	return ns
}

// column returns one figure of each item.
func column[T any](items []T, figure func(T) float64) numbers {
	return tabulate(len(items), func(i int) float64 { return figure(items[i]) })
}

// padded returns the first n values, scaled, with gaps past their end.
func padded(values []float64, n int, scale float64) numbers {
	return tabulate(n, func(i int) float64 {
		if i >= len(values) {
			return gap
		}
		return values[i] * scale
	})
}

func level(n int, y float64) numbers { return tabulate(n, func(int) float64 { return y }) }

func ordinals(n int) numbers { return tabulate(n, func(i int) float64 { return float64(i + 1) }) }

func (p *page) addPanels(id, title string, panels []panel) {
	if len(panels) == 0 {
		return
	}
	labels := distinctLabels{}
	for i := range panels {
		panels[i].Label = labels.add(panels[i].Label)
	}
	p.Data.Panels[id] = panels
	p.Views = append(p.Views, view{id, title, "panel"})
}
