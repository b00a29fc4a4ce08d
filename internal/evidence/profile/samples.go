package profile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// readSamples fills p.Samples from their messages, those of a large profile in parts at once.
func (p *Profile) readSamples(messages [][]byte, at locations) error {
	const leastPerPart, mostParts = 10_000, 4
	p.Samples = make([]Sample, len(messages))
	parts := min(mostParts, 1+len(messages)/leastPerPart)
	errs := make([]error, parts)
	var reading sync.WaitGroup
	for part := range parts {
		reading.Go(func() {
			from, to := part*len(messages)/parts, (part+1)*len(messages)/parts
			r := sampleReader{locations: at, values: make([]int64, 0, (to-from)*len(p.Columns)), room: maxFrames / parts}
			for i := from; i < to; i++ {
				s, err := r.read(messages[i])
				if err == nil && len(s.Values) != len(p.Columns) {
					err = fmt.Errorf("a sample has %d values for %d types", len(s.Values), len(p.Columns))
				}
				if err != nil {
					errs[part] = err
					return
				}
				p.Samples[i] = s
			}
		})
	}
	reading.Wait()
	return cmp.Or(errs...)
}

// A sampleReader reads samples, whose values all share one array.
type sampleReader struct {
	locations locations
	values    []int64
	stack     []int32
	room      int // how many more frames its stacks may have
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
			list = list[size:]
			if f.number == sampleValue {
				r.values = append(r.values, int64(n))
			} else if frames := r.locations.frames(n); frames != nil {
				r.room -= len(frames)
				if r.room < 0 {
					return Sample{}, errTooMany
				}
				r.stack = append(r.stack, frames...)
			} else {
				return Sample{}, fmt.Errorf("a sample names location %d, which it does not have", n)
			}
		}
	}
	return Sample{Stack: slices.Clone(r.stack), Values: slices.Clip(r.values[first:])}, nil
}
