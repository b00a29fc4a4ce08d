package html_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/output/markdown"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/output/text"
	"github.com/pitstop/pitstop/internal/report"
)

// showAll gives a report's JSON to every renderer, as show would. None may panic or fail.
func showAll(t *testing.T, whole *report.Report, data []byte) {
	r, err := store.ParseReport("report.json", bytes.NewReader(data))
	if err != nil {
		return
	}
	r.Sources, r.Files, r.Decoded = whole.Sources, whole.Files, whole.Decoded
	text.Write(io.Discard, r, text.Style{Verbose: true})
	markdown.Write(io.Discard, r)
	render(t, r)
}

func FuzzStoredReport(f *testing.F) {
	whole := everything("")
	whole.Evidence = append(whole.Evidence[:2], runtimeEvidence("", 3)...)
	data, _ := json.Marshal(whole)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) { showAll(t, whole, data) })
}

func TestDamagedReportsStillShow(t *testing.T) {
	whole := everything("")
	whole.Evidence = append(whole.Evidence[:2], runtimeEvidence("", 3)...)
	data, _ := json.Marshal(whole)
	for seed := range uint64(200) {
		var tree map[string]any
		json.Unmarshal(data, &tree)
		damage(tree, rand.New(rand.NewPCG(seed, 0)))
		tree["schema"], tree["command"] = 1, []string{"tune", "compare", "explain", "bench"}[seed%4]
		damaged, _ := json.Marshal(tree)
		showAll(t, whole, damaged)
	}
}

// damage drops some values, and makes some numbers absurd.
func damage(value any, random *rand.Rand) any {
	hit := random.IntN(12) == 0
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = damage(v[key], random)
		}
	case []any:
		for i := range v {
			v[i] = damage(v[i], random)
		}
	case float64:
		if hit {
			return []float64{0, -1, 1e15, -1e15}[random.IntN(4)]
		}
	}
	if hit {
		return nil
	}
	return value
}

func TestUsersTextStaysTextBesideThePage(t *testing.T) {
	r := everything("<x-made>|[a](b)\x1b[2J\a\u202e")
	var terminal, md bytes.Buffer
	text.Write(&terminal, r, text.Style{Verbose: true})
	if got := terminal.String(); strings.ContainsAny(got, "\x1b\a\u202e") || !strings.Contains(got, `<x-made>|[a](b)\x1b[2J`) {
		t.Errorf("the terminal gets %q", got)
	}
	markdown.Write(&md, r)
	// Between fences, everything is text.
	for i, part := range strings.Split(md.String(), "```") {
		if strings.ContainsAny(part, "\x1b\a") || i%2 == 0 && (strings.Contains(part, "<x-made") || strings.Contains(part, "[a](b)")) {
			t.Errorf("Markdown holds markup: %q", part)
		}
	}
}
