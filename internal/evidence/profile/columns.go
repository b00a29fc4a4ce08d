package profile

import (
	"cmp"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"
)

// This file evens out how tools name and scale their columns. Parca and
// Pyroscope export one column to a file, where Go writes two or four.

// The units of columns. Every time is turned into nanoseconds.
const (
	UnitNanoseconds = "nanoseconds"
	UnitBytes       = "bytes"
	UnitCount       = "count"
)

var timeUnits = map[string]time.Duration{
	UnitNanoseconds: time.Nanosecond, "microseconds": time.Microsecond, "milliseconds": time.Millisecond, "seconds": time.Second,
}

// usualPeriod is that of Go's CPU profiler.
const usualPeriod = int64(10 * time.Millisecond)

// describe works out the profile's kind and period, once its samples are read.
func (p *Profile) describe(period pprof.ValueType) {
	for i, c := range p.Columns {
		if c.Name == "goroutines" { // Pyroscope's spelling
			p.Columns[i].Name = Goroutines
		}
		if unit := timeUnits[c.Unit]; unit > time.Nanosecond {
			p.Columns[i].Unit = UnitNanoseconds
			for _, s := range p.Samples {
				s.Values[i] *= int64(unit)
			}
		}
		p.Delta = p.Delta || !p.ours && p.hasNegative(i)
	}
	if unit := timeUnits[period.Unit]; unit > 0 {
		p.Period *= int64(unit)
		// Pyroscope writes one second, whatever the period was.
		if p.Period >= int64(time.Second) {
			p.Period = 0
		}
	}
	p.Kind = p.kind(period.Type)
	if p.Kind != CPU {
		return
	}
	if counts := p.Column(SampleCount); p.Column(CPUTime) < 0 && p.Period > 0 {
		p.derive(CPUTime, UnitNanoseconds, counts, func(n int64) int64 { return n * p.Period })
	} else if counts < 0 {
		// With no period, this serves only to weigh how sure a share is. Facts does not report it.
		period := cmp.Or(p.Period, usualPeriod)
		p.derive(SampleCount, UnitCount, p.Column(CPUTime), func(ns int64) int64 { return (ns + period/2) / period })
	}
}

// derive adds a column that is worked out from another.
func (p *Profile) derive(name, unit string, from int, convert func(int64) int64) {
	p.Columns = append(p.Columns, Column{Name: name, Unit: unit, Derived: true})
	for i, s := range p.Samples {
		p.Samples[i].Values = append(s.Values, convert(s.Values[from]))
	}
}

func (p *Profile) hasNegative(column int) bool {
	return slices.ContainsFunc(p.Samples, func(s Sample) bool { return s.Values[column] < 0 })
}

// IsChange reports whether a column of a Delta profile holds gains and losses,
// and not a cost. What was allocated in between is a cost; what is in use is a change.
func (p *Profile) IsChange(column int) bool {
	return p.Kind == CPU || slices.Contains([]string{InuseObjects, InuseBytes, Goroutines}, p.Columns[column].Name) || p.hasNegative(column)
}

func (p *Profile) has(names ...string) bool {
	return slices.ContainsFunc(p.Columns, func(c Column) bool { return slices.Contains(names, c.Name) })
}

func (p *Profile) kind(periodType string) Kind {
	switch {
	case p.has(CPUTime), periodType == CPUTime && p.has(SampleCount):
		return CPU
	case p.has(AllocBytes, AllocObjects, InuseBytes, InuseObjects):
		return Heap
	case p.has(Delay, Contentions):
		return p.contentionKind()
	case p.has(Goroutines, "goroutineleak"):
		return Goroutine
	case p.has("wall", "wallclock"), periodType == "wallclock":
		return Wall
	}
	return Other
}

// contentionKind tells the two kinds that share their columns apart: a mutex
// profile's stacks end where a lock is released, a block profile's where it is waited for.
func (p *Profile) contentionKind() Kind {
	for _, s := range p.Samples {
		if len(s.Stack) == 0 {
			continue
		}
		switch p.Frames[s.Stack[0]].Func {
		case "(*Mutex).Unlock", "(*RWMutex).Unlock", "(*RWMutex).RUnlock", "unlock", "_LostContendedRuntimeLock":
			return Mutex
		}
	}
	if len(p.Samples) == 0 {
		return Mutex
	}
	return Block
}
