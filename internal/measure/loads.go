package measure

import (
	"slices"

	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// Loads sums up each side of every series whose samples were taken under a load.
func (r *Referee) Loads() []report.Evidence {
	var loads []report.Evidence
	for _, s := range r.Series {
		if len(s.pairs) == 0 || s.pairs[0][workload.Old].Load == nil {
			continue
		}
		for side, name := range []string{workload.Old: "old", workload.New: "new"} {
			var samples []*report.LoadFacts
			for _, pair := range s.pairs {
				samples = append(samples, pair[side].Load.LoadFacts)
			}
			load := *s.pairs[0][side].Load
			load.Side, load.LoadFacts = name, sumOfLoads(samples)
			loads = append(loads, load)
		}
	}
	return loads
}

// sumOfLoads adds up the counts, and takes the median of each other figure.
func sumOfLoads(loads []*report.LoadFacts) *report.LoadFacts {
	median := func(figure func(*report.LoadFacts) float64) float64 {
		var figures []float64
		for _, load := range loads {
			figures = append(figures, figure(load))
		}
		return stats.Median(figures)
	}
	sum := &report.LoadFacts{Outcomes: map[string]int64{}, Latency: slices.Clone(loads[0].Latency)}
	for _, load := range loads {
		sum.Requests += load.Requests
		sum.Errors += load.Errors
		for outcome, count := range load.Outcomes {
			sum.Outcomes[outcome] += count
		}
	}
	sum.Throughput = median(func(load *report.LoadFacts) float64 { return load.Throughput })
	for i := range sum.Latency {
		sum.Latency[i].Seconds = median(func(load *report.LoadFacts) float64 { return load.Latency[i].Seconds })
	}
	return sum
}
