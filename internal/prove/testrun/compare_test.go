package testrun

import (
	"fmt"
	"strings"
	"testing"
)

// passes reads passes that are parted by "|". Each test is a name after + (passed),
// - (failed), ! (crashed) or ~ (skipped), and then @ before each line that it reported at.
func passes(text string) []*Result {
	outcomes := map[byte]Outcome{'+': Passed, '-': Failed, '!': Crashed, '~': Skipped}
	var results []*Result
	for pass := range strings.SplitSeq(text, "|") {
		result := &Result{Tests: map[string]Test{}}
		for word := range strings.FieldsSeq(pass) {
			parts := strings.Split(word[1:], "@")
			test := Test{Outcome: outcomes[word[0]], Places: map[string]int{}}
			for _, line := range parts[1:] {
				test.Places["a_test.go:"+line]++
			}
			result.Tests[parts[0]] = test
		}
		results = append(results, result)
	}
	return results
}

func TestRegressions(t *testing.T) {
	for _, tc := range []struct {
		name, old, new string
		edited         bool
		want           string
	}{
		{name: "the same failure", old: "-A@1 +B", new: "-A@1 +B"},
		{name: "mended", old: "!A -B", new: "-A +B"},
		{name: "worse", old: "-A", new: "!A", want: "A×1"},
		{name: "a new test", old: "+A", new: "+A -B", want: "B×1"},
		{name: "flaky before", old: "+A | -A", new: "-A"},
		{name: "flaky now", old: "+A | +A", new: "-A | +A | -A", want: "A×2"},
		{name: "seeds", old: "+A +A/1 | +A +A/2", new: "-A -A/3 | -A -A/4", want: "A×2 A/3×2"},
		{name: "seeds, failing before", old: "-A -A/x1 | -A -A/x2", new: "-A -A/x3 | -A -A/x3"},
		{name: "seeds, one more failing", old: "-A -A/p +A/q", new: "-A -A/r -A/s", want: "A/r×1"},
		{name: "below a seed", old: "-A -A/1/get +A/1/put", new: "-A +A/2/get -A/2/put", want: "A/2/put×1"},
		{name: "under a failing parent", old: "-A -A/a +A/b", new: "-A -A/a -A/b", want: "A/b×1"},
		{name: "the parent's own failure", old: "-A -A/a", new: "-A@9 -A/a", want: "A@a_test.go:9×1"},
		{name: "more rows of a table", old: "-A@5", new: "-A@5@5", want: "A@a_test.go:5×1"},
		{name: "fails elsewhere", old: "-A@5", new: "-A@7", want: "A@a_test.go:7×1"},
		{name: "lines moved", old: "-A@5", new: "-A@7", edited: true},
		{name: "a passing test logs more", old: "+A", new: "+A@5"},
		{name: "skips", old: "+A ~B", new: "~A ~B", want: "lost:A×1"},
		{name: "a subtest is gone", old: "+A +A/a +A/b", new: "+A +A/a", want: "lost:A/b×1"},
		{name: "a subtest is renamed", old: "+A +A/a", new: "+A +A/b"},
		{name: "no test runs", old: "+A", new: "", want: "lost:A×1"},
	} {
		var got []string
		for _, r := range (Comparison{Old: passes(tc.old), New: passes(tc.new), Edited: tc.edited}).Regressions() {
			name := strings.TrimSuffix(r.Name+"@"+r.Place, "@")
			if r.Lost {
				name = "lost:" + name
			}
			got = append(got, fmt.Sprintf("%s×%d", name, r.Passes))
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
