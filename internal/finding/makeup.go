package finding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A makeup sums what some cost is made of, and who calls the code that has it.
type makeup struct {
	parts   map[report.Part]float64 // by kind and name
	callers map[report.Place]float64
	total   float64
}

// makeupOf says what the stacks that are charged to some lines spend their time on, and where they come from.
func (a *breakdown) makeupOf(lines []*tally) report.Makeup {
	const mostParts, mostCallers, least = 6, 3, 0.01
	m := makeup{parts: map[report.Part]float64{}, callers: map[report.Place]float64{}}
	for _, t := range lines {
		for _, e := range t.stacks {
			m.total += e.value
			m.parts[e.part()] += e.value
			if caller := e.caller(); caller != nil {
				m.callers[caller.Place] += e.value
			}
		}
	}
	var out report.Makeup
	for _, part := range slices.SortedFunc(maps.Keys(m.parts), func(x, y report.Part) int {
		return cmp.Or(cmp.Compare(m.parts[y], m.parts[x]), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name))
	}) {
		part.Share = m.parts[part] / m.total
		if isTime(a.unit) && part.Share >= least && len(out.MadeOf) < mostParts {
			out.MadeOf = append(out.MadeOf, part)
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(m.callers), func(x, y report.Place) int {
		return cmp.Or(cmp.Compare(m.callers[y], m.callers[x]), comparePlaces(x, y))
	}) {
		if share := m.callers[at] / m.total; share >= least && len(out.Callers) < mostCallers {
			out.Callers = append(out.Callers, report.Caller{Place: at, Share: share})
		}
	}
	return out
}

// Prefixes of the functions that a line calls.
var (
	mapWork  = []string{"runtime.map", "runtime.makemap", "internal/runtime/maps."}
	copyWork = []string{"runtime.memmove", "runtime.memclr", "runtime.typedmemmove", "runtime.typedslicecopy", "runtime.growslice",
		"runtime.concatstring", "runtime.slicebytetostring", "runtime.stringtoslice", "runtime.slicerunetostring"}
)

// part returns the kind of work that a stack does for the line that is charged.
func (e *stackCost) part() report.Part {
	kind := map[phase]string{inCode: report.PartCode, inSyscall: report.PartSyscall, inScheduler: report.PartScheduling,
		inAllocation: report.PartAllocation, inCollection: report.PartCollection}[e.phase]
	if kind != "" || e.owner == 0 {
		return report.Part{Kind: cmp.Or(kind, report.PartCode)}
	}
	switch name := calleeName(&e.table.Frames[e.stack[e.owner-1]], e.site()); {
	case hasPrefix(name, mapWork):
		return report.Part{Kind: report.PartMap}
	case hasPrefix(name, copyWork):
		return report.Part{Kind: report.PartCopy}
	case strings.HasPrefix(name, "reflect."):
		return report.Part{Kind: report.PartReflection}
	default:
		return report.Part{Kind: report.PartLibrary, Name: name}
	}
}

// caller returns the nearest line, of the user's code or their tests, in another function than the one that is charged.
func (e *stackCost) caller() *site {
	charged := e.site()
	for _, frame := range e.stack[e.owner+1:] {
		at := &e.table.sites[frame]
		isUsers := at.role == own || at.role == testCode
		if isUsers && (at.Func != charged.Func || at.Pkg != charged.Pkg) {
			return at
		}
	}
	return nil
}
