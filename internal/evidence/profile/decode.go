package profile

import (
	"cmp"
	"errors"
	"iter"
	"path"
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

// A few bytes can stand for a whole record, or for a long chain of inlined calls, so the file's size alone does not bound memory.
const (
	maxRecords = 16_000_000
	maxFrames  = 128_000_000
)

var (
	errEmpty     = errors.New("it is empty")
	errMalformed = errors.New("its encoding is broken")
	// errConcatenated has the words of the error that pprof gives.
	errConcatenated = errors.New("concatenated profiles detected")
	errTooMany      = errors.New("it has more than the limit of 16 million records, or of 128 million frames in its stacks")
)

// decode reads an unpacked profile. The samples are nearly all of a large one,
// so they are read straight into their compact form, and pprof gets the rest.
func decode(data []byte) (*Profile, error) {
	if len(data) == 0 {
		return nil, errEmpty
	}
	var rest []byte
	var samples [][]byte
	records := 0
	for f, err := range fields(data) {
		records++
		switch {
		case err != nil:
			return nil, err
		case records > maxRecords:
			return nil, errTooMany
		case f.number == profileSample:
			samples = append(samples, f.value)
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
	if len(samples) > len(data)/(2+len(src.SampleType)) {
		return nil, errMalformed // they are too short to hold their values
	}
	p := &Profile{Period: max(src.Period, 0), Duration: time.Duration(src.DurationNanos)}
	p.readComments(src.Comments)
	if src.TimeNanos != 0 {
		p.Started = time.Unix(0, src.TimeNanos)
	}
	for _, t := range src.SampleType {
		p.Columns = append(p.Columns, Column{Name: t.Type, Unit: t.Unit})
	}
	if err := p.readSamples(samples, p.addFrames(src.Location)); err != nil {
		return nil, err
	}
	p.describe(*src.PeriodType)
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
			rest = rest[size:]
			if !yield(f, nil) {
				return
			}
		}
	}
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
	unnamed := map[string]*pprof.Function{}
	l := locations{make([][]int32, len(all)+1), map[uint64][]int32{}}
	p.Frames = make([]Frame, 0, len(all))
	for _, loc := range all {
		if len(loc.Line) == 0 {
			name := unnamedAt(loc)
			if unnamed[name] == nil {
				unnamed[name] = &pprof.Function{Name: name}
			}
			loc.Line = []pprof.Line{{Function: unnamed[name]}}
		}
		frames := make([]int32, len(loc.Line))
		for depth, line := range loc.Line {
			k := key{line.Function, line.Line, depth < len(loc.Line)-1}
			index, ok := known[k]
			if !ok {
				f, ok := named[k.fn]
				if !ok {
					f = NewFrame(cmp.Or(k.fn.Name, k.fn.SystemName, unnamedAt(loc)), k.fn.Filename, 0)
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

// unnamedAt names an address that has no function as pprof does: by its binary or library, if that is known.
func unnamedAt(loc *pprof.Location) string {
	if loc.Mapping == nil || loc.Mapping.File == "" {
		return Unknown
	}
	return "[" + path.Base(loc.Mapping.File) + "]"
}
