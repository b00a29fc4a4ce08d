package verdict

import (
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

func shard(which string, verdict report.Verdict) *report.Report {
	r := report.New("compare")
	r.Options = &report.Options{Shard: which, FailOn: report.UnitTime, Threshold: 0.03}
	r.Comparisons = []report.Comparison{{Name: "Of" + which, Unit: report.UnitTime, Verdict: verdict}}
	return r
}

func TestMerge(t *testing.T) {
	for want, shards := range map[string][]*report.Report{
		"Of 2 workloads: 1 faster, 1 the same": {shard("1/2", report.Better), shard("2/2", report.Same)},
		"Of2/2 is worse":                       {shard("1/2", report.Better), shard("2/2", report.Worse)},
		"Shard 2/2 is missing":                 {shard("1/2", report.Better)},
		"given twice":                          {shard("1/2", report.Same), shard("1/2", report.Same)},
		"not shards of one comparison":         {shard("1/2", report.Same), shard("2/3", report.Same)},
	} {
		got := ""
		if merged, err := Merge(shards); err != nil {
			got = err.Error()
		} else if got = strings.Join(merged.Against, " "); got == "" {
			got = merged.Summary
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestAMistypedUnitIsNotPassedOver(t *testing.T) {
	r := shard("", report.Same)
	r.Options.FailOn = "sec/op,alocs/op"
	if out, err := Of(r); err != nil || len(out.Warnings) != 1 || !strings.Contains(out.Warnings[0], "names alocs/op,") {
		t.Errorf("got %v and %q", err, out.Warnings)
	}
	r.Options.FailOn = "alocs/op"
	if _, err := Of(r); err == nil {
		t.Error("a run that could fail on nothing passed")
	}
}
