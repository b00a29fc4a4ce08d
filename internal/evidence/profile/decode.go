package profile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of profile.proto.
const (
	profileSample  = 2
	sampleLocation = 1
	sampleValue    = 2
)

var (
	errEmpty     = errors.New("it is empty")
	errMalformed = errors.New("its encoding is broken")
)

// decode reads an unpacked profile. The samples are nearly all of a large one,
// so they are read straight into their compact form, and pprof gets the rest.
func decode(data []byte) (*Profile, error) {
	if len(data) == 0 {
		return nil, errEmpty
	}
	var rest []byte
	samples := 0
	for f, err := range fields(data) {
		switch {
		case err != nil:
			return nil, err
		case f.number == profileSample:
			samples++
		default:
			rest = append(rest, f.whole...)
		}
	}
	src, err := pprof.ParseUncompressed(rest)
	if err == nil {
		err = src.CheckValid()
	}
	if err != nil {
		return nil, err
	}
	if len(src.SampleType) == 0 {
		return nil, errors.New("it has no sample types")
	}
	if samples > len(data)/(2+len(src.SampleType)) {
		return nil, errMalformed // they are too short to hold their values
	}
	p := &Profile{Period: src.Period, Ops: opsIn(src.Comments), Duration: time.Duration(src.DurationNanos), Samples: make([]Sample, 0, samples)}
	if src.TimeNanos != 0 {
		p.Started = time.Unix(0, src.TimeNanos)
	}
	for _, t := range src.SampleType {
		p.Columns = append(p.Columns, Column{t.Type, t.Unit})
	}
	r := sampleReader{locations: p.addFrames(src.Location), values: make([]int64, 0, samples*len(p.Columns))}
	for f := range fields(data) {
		if f.number != profileSample {
			continue
		}
		s, err := r.read(f.value)
		if err != nil {
			return nil, err
		}
		if len(s.Values) != len(p.Columns) {
			return nil, fmt.Errorf("a sample has %d values for %d types", len(s.Values), len(p.Columns))
		}
		p.Samples = append(p.Samples, s)
	}
	p.Kind = p.kind()
	return p, nil
}

// A field is one field of a protobuf message.
type field struct {
	number protowire.Number
	// whole has the tag too. value has no length before it, so a packed list reads as a single number does.
	whole, value []byte
}

func fields(message []byte) iter.Seq2[field, error] {
	return func(yield func(field, error) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				yield(field{}, errMalformed)
				return
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			f := field{number, rest[:size], rest[tagSize:size]}
			if kind == protowire.BytesType {
				f.value, _ = protowire.ConsumeBytes(f.value)
			}
			if rest = rest[size:]; !yield(f, nil) {
				return
			}
		}
	}
}

// A sampleReader reads samples, whose values all share one array.
type sampleReader struct {
	locations locations
	values    []int64
	stack     []int32
}

func (r *sampleReader) read(message []byte) (Sample, error) {
	first := len(r.values)
	r.stack = r.stack[:0]
	for f, err := range fields(message) {
		if err != nil {
			return Sample{}, err
		}
		for list := f.value; len(list) > 0 && (f.number == sampleLocation || f.number == sampleValue); {
			n, size := protowire.ConsumeVarint(list)
			if size < 0 {
				return Sample{}, errMalformed
			}
			if list = list[size:]; f.number == sampleValue {
				r.values = append(r.values, int64(n))
			} else if frames := r.locations.frames(n); frames != nil {
				r.stack = append(r.stack, frames...)
			} else {
				return Sample{}, fmt.Errorf("a sample names location %d, which it does not have", n)
			}
		}
	}
	return Sample{Stack: slices.Clone(r.stack), Values: slices.Clip(r.values[first:])}, nil
}

// locations holds the frames of each location. Go numbers them from 1, and other writers need not.
type locations struct {
	dense  [][]int32
	sparse map[uint64][]int32
}

// frames is nil for an unknown id.
func (l *locations) frames(id uint64) []int32 {
	if id < uint64(len(l.dense)) {
		return l.dense[id]
	}
	return l.sparse[id]
}

// addFrames fills p.Frames.
func (p *Profile) addFrames(all []*pprof.Location) locations {
	type key struct {
		fn      *pprof.Function
		line    int64
		inlined bool
	}
	known := make(map[key]int32, len(all))
	named := map[*pprof.Function]Frame{}
	l := locations{make([][]int32, len(all)+1), map[uint64][]int32{}}
	p.Frames = make([]Frame, 0, len(all))
	for _, loc := range all {
		frames := make([]int32, len(loc.Line))
		for depth, line := range loc.Line {
			k := key{line.Function, line.Line, depth < len(loc.Line)-1}
			index, ok := known[k]
			if !ok {
				f, ok := named[k.fn]
				if !ok {
					f = NewFrame(k.fn.Name, k.fn.Filename, 0)
					named[k.fn] = f
				}
				f.Line, f.StartLine, f.Inlined = int(k.line), int(k.fn.StartLine), k.inlined
				index = int32(len(p.Frames))
				known[k], p.Frames = index, append(p.Frames, f)
			}
			frames[depth] = index
		}
		if loc.ID < uint64(len(l.dense)) {
			l.dense[loc.ID] = frames
		} else {
			l.sparse[loc.ID] = frames
		}
	}
	return l
}
