package prove

import (
	"go/build"
	"testing"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
)

func TestANewRaceOnOneReceiver(t *testing.T) {
	if !build.Default.CgoEnabled {
		t.Skip("the race detector needs cgo")
	}
	const source = `package a

type Word struct {
	text  string
	twice string
}

func New(text string) *Word { return &Word{text: text} }

func (w *Word) Twice() string { return w.text + w.text }
`
	f := fixture{t, variant.Of(projecttest.Write(t, t.TempDir(), map[string]string{"a.go": source}))}
	f.expect(New(nil, f.old, Options{}), "a.go", "return w.text + w.text", "w.twice = w.text + w.text; return w.twice",
		[]string{Race}, report.Failed, "a call of Word.Twice races")
}
