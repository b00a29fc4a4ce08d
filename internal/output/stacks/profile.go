package stacks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// A Profile is one of a report's profiles, or its difference from another.
type Profile struct {
	Source string // a workload, a file or a URL
	Side   string // "old", "new" or empty
	// Base is what it is set against, in a difference.
	Base *Profile

	data    *profile.Profile
	delta   bool // the file is itself a difference
	own     []string
	module  string
	sources map[string]string
}

// Attached lists the evidence of r that has a profile to open. Where no profile was taken, dumps and traces stand in.
func Attached(r *report.Report) []report.Evidence {
	profiled := slices.ContainsFunc(r.Evidence, func(e report.Evidence) bool { return e.ProfileFacts != nil })
	return slices.DeleteFunc(slices.Clone(r.Evidence), func(e report.Evidence) bool {
		hasFile := e.ProfileFacts != nil && r.Files[e.File] != nil
		return KindOf(e) == "" || profiled && !hasFile
	})
}

// Open reads the profiles of some of r's evidence. The differences between old
// and new sides come first. A profile that cannot be read is left out, and its error returned.
func Open(r *report.Report, evidence []report.Evidence) (profiles []*Profile, errs []error) {
	for _, e := range evidence {
		p := &Profile{Source: e.Source, Side: e.Side, sources: r.Sources}
		if r.Run != nil {
			p.module = r.Run.Module
		}
		if e.ProfileFacts == nil {
			p.data, p.own = derive(e, p.module)
		} else {
			p.data, _ = r.Decoded[e.File].(*profile.Profile)
			p.own, p.delta = e.Own, e.Delta
		}
		if p.data == nil {
			var err error
			if p.data, err = profile.Parse(e.File, r.Files[e.File]); err != nil {
				errs = append(errs, err)
				continue
			}
		}
		profiles = append(profiles, p)
	}
	var differences []*Profile
	for _, p := range profiles {
		diff := *p
		diff.Base = p.baseAmong(profiles)
		if diff.Base != nil {
			differences = append(differences, &diff)
		}
	}
	return append(differences, profiles...), errs
}

// baseAmong returns the old side of a new profile: the one of its kind and
// source, or the only one of its kind if p is that too.
func (p *Profile) baseAmong(profiles []*Profile) *Profile {
	if p.Side != "new" {
		return nil
	}
	alike := slices.DeleteFunc(slices.Clone(profiles), func(q *Profile) bool { return q == p || q.Kind() != p.Kind() })
	for _, q := range alike {
		if q.Side == "old" && (q.Source == p.Source || len(alike) == 1) {
			return q
		}
	}
	return nil
}

// IsSideOf reports whether p is one of the two profiles that a difference was made from.
func (p *Profile) IsSideOf(diff *Profile) bool {
	isEither := p == diff.Base || p.data == diff.data
	return diff.Base != nil && p.Base == nil && isEither
}

// Kind is what the profile records.
func (p *Profile) Kind() profile.Kind { return p.data.Kind }

// Label names the profile among others: "BenchmarkExport, cpu, old → new".
func (p *Profile) Label() string {
	label := p.Source + ", " + string(p.Kind())
	switch {
	case p.Base != nil && p.Base.Source != p.Source:
		return p.Base.Source + " → " + label
	case p.Base != nil:
		return label + ", old → new"
	case p.Side != "":
		return label + ", " + p.Side
	}
	return label
}

// TypeLabel is Label with a sample type, where that says more.
func (p *Profile) TypeLabel(sampleType string) string {
	if sampleType == string(p.Kind()) {
		return p.Label()
	}
	return p.Label() + ", " + sampleType
}

// Types lists the sample types that have something to show, the most telling first.
func (p *Profile) Types() []string {
	var types []string
	for i, column := range slices.Backward(p.data.Columns) {
		// The count of samples is the time again in another unit.
		if column.Derived || column.Name == profile.SampleCount && p.isTimed() {
			continue
		}
		shows := p.has(i)
		if p.Base != nil {
			other := p.Base.data.Column(column.Name)
			shows = other >= 0 && (shows || p.Base.has(other))
		}
		if shows {
			types = append(types, column.Name)
		}
	}
	// What one operation allocates says more than what happened to be live at the end.
	if i := slices.Index(types, profile.AllocBytes); i > 0 && p.data.Ops > 0 {
		types = slices.Concat(types[i:], types[:i])
	}
	return types
}

// isTimed reports whether the file has a column of time.
func (p *Profile) isTimed() bool {
	return p.data.Columns[p.data.Main()].Unit == profile.UnitNanoseconds
}

// MainTypes is Types less those that mostly repeat another: counts of objects
// and of waits, and what a benchmark happened to hold at its end.
func (p *Profile) MainTypes() []string {
	types := p.Types()
	for i, name := range slices.Backward(types) {
		counts := name == profile.AllocObjects || name == profile.InuseObjects || name == profile.Contentions
		leftOver := name == profile.InuseBytes && p.data.Ops > 0
		if i > 0 && (counts || leftOver) {
			types = slices.Delete(types, i, i+1)
		}
	}
	return types
}

func (p *Profile) has(column int) bool {
	return slices.ContainsFunc(p.data.Samples, func(s profile.Sample) bool { return s.Values[column] > 0 || s.Values[column] < 0 && p.data.Delta })
}

// Set returns the samples of one of Types. Costs are per operation where the
// number of operations is known, on both sides if there are two.
func (p *Profile) Set(sampleType string) *Set {
	perOp := p.data.Ops > 0 && cmp.Or(p.Base, p).data.Ops > 0 && !strings.HasPrefix(sampleType, "inuse")
	b := builder{set: &Set{Type: sampleType, Diff: p.Base != nil}, funcs: map[string]int32{}, lines: map[Line]int32{}}
	b.add(p, perOp, false)
	if p.Base != nil {
		b.add(p.Base, perOp, true)
	}
	if perOp {
		b.set.Unit += "/op"
	}
	for _, line := range b.set.Lines {
		b.set.own = append(b.set.own, b.set.Funcs[line.Func].Kind == Own)
		b.set.funcOf = append(b.set.funcOf, line.Func)
		b.set.hasSource = b.set.hasSource || line.Source != ""
	}
	return b.set
}

// A builder fills a set from one or two profiles, naming each function and line once.
type builder struct {
	set   *Set
	funcs map[string]int32
	lines map[Line]int32
}

func (b *builder) add(p *Profile, perOp, isBase bool) {
	column := p.data.Column(b.set.Type)
	unit, scale := unitOf(p.data.Columns[column])
	if perOp {
		scale /= float64(p.data.Ops)
	}
	b.set.Unit = unit
	if (p.delta || p.data.Delta) && p.data.IsChange(column) {
		b.set.Diff, b.set.Delta = true, true
	}
	lineOf := make([]int32, len(p.data.Frames))
	for i, f := range p.data.Frames {
		lineOf[i] = b.addFrame(p, f)
	}
	size := 0
	for _, s := range p.data.Samples {
		size += len(s.Stack)
	}
	pool := make([]int32, 0, size)
	b.set.Samples = slices.Grow(b.set.Samples, len(p.data.Samples))
	for _, s := range p.data.Samples {
		value := float64(s.Values[column]) * scale
		if value == 0 || value < 0 && !b.set.Delta {
			continue
		}
		start := len(pool)
		if len(s.Stack) == 0 { // it still counts towards the total
			pool = append(pool, b.addFrame(p, profile.NewFrame(profile.Unknown, "", 0)))
		}
		for _, frame := range p.withoutAllocator(s.Stack) {
			pool = append(pool, lineOf[frame])
		}
		// A profile that is itself a difference has negative values, which belong to the other side.
		amount := Amount{Value: max(value, 0), Base: max(-value, 0)}
		if isBase {
			amount = Amount{Value: amount.Base, Base: amount.Value}
		}
		b.set.Samples = append(b.set.Samples, Sample{pool[start:], amount})
	}
}

// withoutAllocator cuts the runtime off the end of a heap profile's stack, or
// all flat cost would be mallocgc's.
func (p *Profile) withoutAllocator(stack []int32) []int32 {
	if p.Kind() != profile.Heap {
		return stack
	}
	return stack[max(0, slices.IndexFunc(stack, func(frame int32) bool { return !p.data.Frames[frame].InRuntime() })):]
}

// addFrame returns the set's line for one of the profile's frames.
func (b *builder) addFrame(p *Profile, f profile.Frame) int32 {
	kind := Library
	line := Line{Path: f.File, Number: f.Line}
	switch {
	case slices.Contains(p.own, f.Pkg) && !f.IsUnnamed():
		kind, line.Source = Own, p.sourceOf(f)
	case f.InRuntime():
		kind = Runtime
	}
	line.Func = intern(b.funcs, f.Name, &b.set.Funcs, Func{f.Name, cmp.Or(shortName(f.Name, f.Func), f.Name), kind})
	return intern(b.lines, line, &b.set.Lines, line)
}

func intern[K comparable, V any](index map[K]int32, key K, list *[]V, value V) int32 {
	i, known := index[key]
	if !known {
		i = int32(len(*list))
		index[key], *list = i, append(*list, value)
	}
	return i
}

// sourceOf finds a frame's file among the stored sources, whose names are the
// ends of paths: the longest that fits, and that holds the package's folder.
func (p *Profile) sourceOf(f profile.Frame) string {
	file := strings.ReplaceAll(f.File, `\`, "/")
	if file == "" {
		return ""
	}
	shortest := path.Base(file)
	if folder, ok := strings.CutPrefix(strings.TrimSuffix(f.Pkg, "_test"), p.module+"/"); ok && strings.HasSuffix(path.Dir(file), "/"+folder) {
		shortest = folder + "/" + shortest
	}
	for len(file) >= len(shortest) {
		if key := SourceKey(p.sources, p.Side, file); key != "" {
			return key
		}
		_, file, _ = strings.Cut(file, "/")
	}
	return ""
}

// SourceKey returns the key of a file's text on one side of a comparison, or ""
// if it was not kept. A side has a key of its own, such as "old:a.go", only
// where the two differ; an empty text there means that it is not known.
func SourceKey(sources map[string]string, side, file string) string {
	if _, differs := sources[side+":"+file]; differs {
		file = side + ":" + file
	}
	if sources[file] == "" {
		return ""
	}
	return file
}

func unitOf(c profile.Column) (unit string, scale float64) {
	switch c.Unit {
	case profile.UnitNanoseconds:
		return "sec", 1e-9
	case profile.UnitBytes:
		return "B", 1
	}
	return "count", 1
}
