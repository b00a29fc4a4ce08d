package show_test

import (
	"io"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/command/show"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/output/text"
	"github.com/pitstop/pitstop/internal/sys/progress"
)

// The totals and shares are those of go tool pprof -top.
func TestOtherToolsProfiles(t *testing.T) {
	for file, wants := range map[string][]string{
		"parca.pprof":   {"cpu 1,000 samples", "[regexp-compile]", "cpu: 1,000 (samples)", "700 70% 700 70% . regexp/syntax.Parse"},
		"delta.pprof":   {"gained most: main.load", "101MiB of change, 100MiB gained and 1.00MiB lost", "+100MiB +99% main.load"},
		"unnamed.pprof": {"no function name and none of yours, in unnamed.pprof (60% of CPU)", "cpu: 10.0s", "9.00s 90% . [libcodec.so]"},
	} {
		input := saved.Input{Dir: "testdata", Progress: progress.New(io.Discard, 0, false)}
		r, err := input.Diagnose(t.Context(), []string{file}, nil, true)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		text.Write(&out, r, text.Style{})
		if err := (&show.Opened{Report: r}).Present(nil, show.Options{Top: true}); err != nil {
			t.Fatal(err)
		}
		text.Write(&out, r, text.Style{})
		for _, want := range wants {
			if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
				t.Errorf("%s lacks %q:\n%s", file, want, &out)
			}
		}
	}
}
