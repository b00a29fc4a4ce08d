package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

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
		if options.Shard = ""; merged.Options == nil {
			merged.Options, merged.Run, count = &options, r.Run, shard.Count
		}
		switch {
		case err != nil || shard.Count != count || options.Threshold != merged.Options.Threshold || options.FailOn != merged.Options.FailOn,
			count > 0 && r.Error == "" && merged.Options.Old != "" && (options.Old != merged.Options.Old || options.New != merged.Options.New):
			return nil, problem.New("the reports are not shards of one comparison").Advise("Every job must run the same command, with only the I of -shard I/N changed.")
		case count > 0 && seen[shard]:
			return nil, problem.New("shard %v was given twice", shard).Advise("Give each shard's report once.")
		}
		seen[shard] = true
		add(merged, r, shard)
	}
	for i := 1; i <= count; i++ {
		if shard := (Shard{i, count}); !seen[shard] {
			merged.Fail("Shard %v is missing, so its benchmarks were not judged.", shard)
		}
	}
	return merged, conclude(merged)
}

func add(merged, r *report.Report, shard Shard) {
	if cause, _, _ := strings.Cut(r.Error, "\n"); cause != "" {
		merged.Fail("Shard %v could not run: %s.", shard, cause)
	}
	if r.Run != nil && r.Run.Interrupted {
		merged.Fail("Shard %v was interrupted.", shard)
	}
	for _, warning := range r.Warnings {
		merged.Warn("%s", warning)
	}
	for _, reason := range r.Against {
		merged.Fail("%s", reason)
	}
	merged.Comparisons = append(merged.Comparisons, r.Comparisons...)
	merged.Findings = append(merged.Findings, r.Findings...)
	merged.Gates = append(merged.Gates, r.Gates...)
	merged.Shifts = append(merged.Shifts, r.Shifts...)
	maps.Copy(merged.Sources, r.Sources)
	// Shards name their attachments alike.
	renamed := func(name string) string { return fmt.Sprintf("shard%d-%s", shard.Index, name) }
	for name, data := range r.Files {
		merged.Files[renamed(name)] = data
	}
	for _, e := range slices.Clone(r.Evidence) {
		if e.File != "" {
			e.File = renamed(e.File)
		}
		merged.Evidence = append(merged.Evidence, e)
	}
}
