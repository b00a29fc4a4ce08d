package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Shard is the part Index, from 1, of Count. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	var s Shard
	if text == "" {
		return s, nil
	}
	fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count)
	if s.String() != text || s.Index < 1 || s.Index > s.Count {
		return s, problem.New("-shard is %q, which is not I/N with I from 1 to N", text).Advise("For the second of four jobs, give -shard 2/4.")
	}
	return s, nil
}

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Has reports whether the i-th of a list, from 0, is this shard's.
func (s Shard) Has(i int) bool { return s.Count == 0 || i%s.Count == s.Index-1 }

// Merge joins the reports of one comparison's shards. A shard that is missing,
// or that did not finish, counts against the change: its benchmarks were not judged.
func Merge(shards []*report.Report) (*report.Report, error) {
	merged := report.New("compare")
	seen := map[Shard]bool{}
	count := 0
	for _, r := range shards {
		if r.Command != "compare" || r.Options == nil {
			return nil, problem.New("only reports of compare can be merged, and one is of %s", r.Command).Advise("Show it alone.")
		}
		options := *r.Options
		shard, err := ParseShard(options.Shard)
		options.Shard = ""
		if merged.Options == nil {
			merged.Options, merged.Run, count = &options, r.Run, shard.Count
		}
		switch {
		case err != nil, shard.Count != count, !sameOptions(options, *merged.Options), count > 0 && !sameSides(r, merged):
			return nil, problem.New("the reports are not shards of one comparison").Advise("Every job must run the same command, with only the I of -shard I/N changed.")
		case count > 0 && seen[shard]:
			return nil, problem.New("shard %v was given twice", shard).Advise("Give each shard's report once.")
		}
		seen[shard] = true
		add(merged, r, shard)
	}
	for i := 1; i <= count; i++ {
		if shard := (Shard{i, count}); !seen[shard] {
			notJudged(merged, "Shard %v is missing, so its benchmarks were not judged.", shard)
		}
	}
	outcome, err := Of(merged)
	merged.Merge(outcome)
	return merged, err
}

// notJudged holds it against the change that some of its benchmarks have no verdict.
func notJudged(merged *report.Report, format string, args ...any) {
	merged.Fail(format, args...)
	merged.Verdict = first(merged.Verdict, report.Unproven)
}

func sameOptions(a, b report.Options) bool {
	return a.Threshold == b.Threshold && a.FailOn == b.FailOn && slices.Equal(a.Allow, b.Allow)
}

func sameSides(r, first *report.Report) bool {
	// A shard that failed may not have come as far as naming its sides.
	if r.Error != "" || first.Options.Old == "" {
		return true
	}
	return r.Options.Old == first.Options.Old && r.Options.New == first.Options.New
}

func add(merged, r *report.Report, shard Shard) {
	if cause, _, _ := strings.Cut(r.Error, "\n"); cause != "" {
		notJudged(merged, "Shard %v could not run: %s.", shard, cause)
	}
	if r.Run != nil && r.Run.Interrupted {
		notJudged(merged, "Shard %v was interrupted.", shard)
	}
	word := merged.Verdict
	// Only the shard knows that a benchmark failed. The rest is worked out again from the rows and gates.
	if r.Verdict == report.Refused {
		word = report.Refused
	}
	merged.Merge(r)
	merged.Verdict = word
	merged.Summary = "" // a shard's summary is not the whole's
}
