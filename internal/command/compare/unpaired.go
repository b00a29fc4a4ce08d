package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// The most benchmarks, and results, whose samples are copied into the report. Beyond them that would be most of the command's time.
const mostPlotted, mostPlottedResults = 500, 20_000

// An unpairedJudge gives verdicts on samples that were not taken in pairs.
type unpairedJudge struct {
	old, new  *resultFile
	threshold float64
	// tested remembers the test's outcome for each way in which two samples can interleave.
	tested map[string]bool
	ratios []float64 // reused
}

// judgeMatches returns a row for each unit of each benchmark.
func judgeMatches(matches []match, old, new *resultFile, threshold float64) []report.Comparison {
	j := &unpairedJudge{old: old, new: new, threshold: threshold, tested: map[string]bool{}}
	rows := make([]report.Comparison, 0, 3*len(matches))
	plotted := len(matches) <= mostPlotted && len(old.Results)+len(new.Results) <= mostPlottedResults
	for _, m := range matches {
		id := cmp.Or(m.new, m.old).seriesID
		before, after := cmp.Or(m.old, &series{}), cmp.Or(m.new, &series{})
		if len(before.name) > len(id.name) {
			id = before.seriesID
		}
		units := map[string][]float64{}
		maps.Copy(units, before.values)
		maps.Copy(units, after.values)
		for _, unit := range benchfile.SortedUnits(units) {
			row := report.Comparison{
				Pkg: cmp.Or(id.pkg, before.pkg), Name: id.name, Procs: id.procs, Unit: unit, Verdict: report.Inconclusive,
				OldSamples: before.values[unit], NewSamples: after.values[unit], NOld: len(before.values[unit]), NNew: len(after.values[unit]),
			}
			j.judge(&row)
			if !plotted {
				row.OldSamples, row.NewSamples = nil, nil
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func sorted(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Sort(values)
	return values
}

func (j *unpairedJudge) judge(row *report.Comparison) {
	before, after := sorted(row.OldSamples), sorted(row.NewSamples)
	row.Old, row.New = stats.Median(before), stats.Median(after)
	if row.NOld == 0 || row.NNew == 0 {
		lacking := j.old
		if row.NNew == 0 {
			lacking = j.new
		}
		row.Note = "not in the " + lacking.side + " run"
		if lacking.failed(row.Pkg, row.Name) {
			row.Note = "it failed in the " + lacking.side + " run"
		}
		return
	}
	in := stats.Interval{Median: stats.LogRatio(row.Old, row.New)}
	exact := j.isExact(row.Unit, before, after)
	if exact {
		in.Low, in.High, in.Bounded = in.Median, in.Median, true
	} else {
		j.bound(&in, before, after)
	}
	if row.Old > 0 && row.New >= 0 {
		row.Ratio = new(row.New / row.Old)
		if in.Bounded && !math.IsInf(in.High, 1) {
			row.Low, row.High = new(math.Exp(in.Low)), new(math.Exp(in.High))
		}
	}
	oneSided := in.Low >= 0 || in.High <= 0
	beyond := in.Median < math.Log1p(-j.threshold) || in.Median > math.Log1p(j.threshold)
	switch {
	case !in.Bounded:
		row.Note = "too few samples"
	case in.Judge(j.threshold) == stats.Level:
		row.Verdict = report.Same
	case beyond && (exact || oneSided && j.differ(before, after)):
		row.Verdict = report.Worse
		if (row.New > row.Old) == j.higherIsBetter(row.Unit) {
			row.Verdict = report.Better
		}
	case row.Low != nil:
		row.Note = measure.Unsettled(row.Unit, *row.Low, *row.High)
	}
}

func (j *unpairedJudge) higherIsBetter(unit string) bool {
	if j.new.Units[unit].Better == "" {
		return j.old.HigherIsBetter(unit)
	}
	return j.new.HigherIsBetter(unit)
}

// isExact reports whether a unit needs no statistics: it is a count that was seen not to vary, or a file says that it cannot.
func (j *unpairedJudge) isExact(unit string, before, after []float64) bool {
	if before[0] != before[len(before)-1] || after[0] != after[len(after)-1] {
		return false
	}
	isCount := unit == report.UnitAllocs || unit == report.UnitBytes
	declared := j.old.Units[unit].Exact || j.new.Units[unit].Exact
	return declared || isCount && min(len(before), len(after)) > 1
}

// differ is benchmath's test on sorted samples. It is slow, and depends only on their ranks.
func (j *unpairedJudge) differ(before, after []float64) bool {
	ranks := make([]byte, 0, 2*(len(before)+len(after)))
	for a, b := before, after; len(a)+len(b) > 0; ranks = append(ranks, '<') {
		least := slices.Min(slices.Concat(a[:min(1, len(a))], b[:min(1, len(b))]))
		for ; len(a) > 0 && a[0] == least; a = a[1:] {
			ranks = append(ranks, 'o')
		}
		for ; len(b) > 0 && b[0] == least; b = b[1:] {
			ranks = append(ranks, 'n')
		}
	}
	differs, known := j.tested[string(ranks)]
	if !known {
		c := benchmath.AssumeNothing.Compare(benchmath.NewSample(before, &benchmath.DefaultThresholds), benchmath.NewSample(after, &benchmath.DefaultThresholds))
		differs = c.P <= c.Alpha
		j.tested[string(ranks)] = differs
	}
	return differs
}

// orderRank says which of the n×m ratios of a new sample to an old one, counted
// from each end, bound the change at 95%. It is below 1 where there are too few.
func orderRank(n, m int) float64 {
	const z = 1.96
	pairs := float64(n) * float64(m)
	return math.Floor(pairs/2 - z*math.Sqrt(pairs*float64(n+m+1)/12))
}

// bound gives in the Hodges-Lehmann interval, which is the one that goes with the Mann-Whitney test.
func (j *unpairedJudge) bound(in *stats.Interval, before, after []float64) {
	rank := orderRank(len(before), len(after))
	if rank < 1 {
		return
	}
	pairs := float64(len(before)) * float64(len(after))
	before, after = thinned(before), thinned(after)
	j.ratios = j.ratios[:0]
	for _, o := range before {
		for _, n := range after {
			j.ratios = append(j.ratios, stats.LogRatio(o, n))
		}
	}
	slices.Sort(j.ratios)
	k := int((rank - 1) * float64(len(j.ratios)) / pairs)
	in.Low, in.High, in.Bounded = min(j.ratios[k], in.Median), max(j.ratios[len(j.ratios)-1-k], in.Median), true
}

// thinned returns evenly spaced quantiles of a long sorted sample, so that the ratios stay few.
func thinned(sample []float64) []float64 {
	const most = 25
	if len(sample) <= most {
		return sample
	}
	quantiles := make([]float64, most)
	for i := range quantiles {
		quantiles[i] = sample[(2*i+1)*len(sample)/(2*most)]
	}
	return quantiles
}
