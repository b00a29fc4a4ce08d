package verdict

import (
	"slices"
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

func TestTheFirstWordThatHolds(t *testing.T) {
	gate := func(status report.Status) report.Gate { return report.Gate{Gate: "race", Status: status} }
	idle := report.Gate{Gate: "race", Status: report.Skipped, NothingToCheck: true}
	for _, tc := range []struct {
		gate  report.Gate
		allow string
		row   report.Verdict
		want  report.Verdict
	}{
		{gate(report.Failed), "race", report.Worse, report.Refused},
		{gate(report.Partial), "", report.Worse, report.Worse},
		{gate(report.Partial), "tests", report.Better, report.Unproven},
		{gate(report.Skipped), "", report.Same, report.Unproven},
		{gate(report.Partial), "race", report.Better, report.Better},
		{gate(report.Skipped), "race", report.Same, report.Same},
		{idle, "", report.Better, report.Better},
		{gate(report.Passed), "", report.Inconclusive, report.Inconclusive},
	} {
		r := shard("", tc.row)
		r.Comparisons = append(r.Comparisons,
			report.Comparison{Unit: report.UnitTime, Verdict: report.Same}, report.Comparison{Unit: report.UnitAllocs, Verdict: report.Worse})
		r.Options.Allow = strings.Fields(tc.allow)
		r.SetGates([]report.Gate{tc.gate}, r.Options.Allow)
		out, err := Of(r)
		against := slices.Index(precedence, tc.want) < 3
		if err != nil || out.Verdict != tc.want || against != (len(out.Against) > 0) {
			t.Errorf("%+v: got %s, against it %q, error %v", tc, out.Verdict, out.Against, err)
		}
	}
}

func TestTheWordOnShards(t *testing.T) {
	broken := shard("1/2", report.Better)
	broken.Verdict = report.Refused
	for want, shards := range map[report.Verdict][]*report.Report{
		report.Better:   {shard("1/2", report.Better), shard("2/2", report.Same)},
		report.Unproven: {shard("1/2", report.Better)},
		report.Refused:  {broken, shard("2/2", report.Better)},
	} {
		if merged, err := Merge(shards); err != nil || merged.Verdict != want {
			t.Errorf("got %s and %v, want %s", merged.Verdict, err, want)
		}
	}
}
