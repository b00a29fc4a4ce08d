package bench

import (
	"runtime"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
)

// usableCores is how many threads can run at once here. The runtime's default allows for a container's quota.
func usableCores() int {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	runtime.SetDefaultGOMAXPROCS()
	return runtime.GOMAXPROCS(0)
}

// scaling gathers the benchmarks that were measured at more than one GOMAXPROCS.
func scaling(r *report.Report, cores int) []report.Scaling {
	var all []report.Scaling
	for _, b := range r.Benchmarks {
		if b.Values[report.UnitTime] <= 0 {
			continue
		}
		if last := len(all) - 1; last < 0 || all[last].Pkg != b.Pkg || all[last].Name != b.Name {
			all = append(all, report.Scaling{Pkg: b.Pkg, Name: b.Name})
		}
		s := &all[len(all)-1]
		s.Points = append(s.Points, report.ScalePoint{Procs: b.Procs, Seconds: b.Values[report.UnitTime]})
	}
	all = slices.DeleteFunc(all, func(s report.Scaling) bool { return len(s.Points) < 2 })
	for i, s := range all {
		slices.SortFunc(s.Points, func(a, b report.ScalePoint) int { return a.Procs - b.Procs })
		for k, p := range s.Points {
			s.Points[k].Speedup = s.Points[0].Seconds / p.Seconds
		}
		real := slices.DeleteFunc(slices.Clone(s.Points), func(p report.ScalePoint) bool { return p.Procs > cores })
		if len(real) < len(s.Points) {
			r.Warn("This machine can run %s at once, so the serial share leaves out the -cpu values above that.", report.Plural(cores, "thread"))
		}
		all[i].Serial = serialShare(real)
	}
	return all
}

// serialShare fits Amdahl's law, time = serial + parallel/procs, by least
// squares. It is nil with fewer than two points, and 1 where processors do not help.
func serialShare(points []report.ScalePoint) *float64 {
	if len(points) < 2 {
		return nil
	}
	var sumX, sumY, sumXX, sumXY float64
	for _, p := range points {
		x := 1 / float64(p.Procs)
		sumX, sumY, sumXX, sumXY = sumX+x, sumY+p.Seconds, sumXX+x*x, sumXY+x*p.Seconds
	}
	n := float64(len(points))
	parallel := max(0, (n*sumXY-sumX*sumY)/(n*sumXX-sumX*sumX))
	serial := max(0, (sumY-parallel*sumX)/n)
	return new(serial / (serial + parallel))
}
