package tune

import (
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/report"
)

// side returns the user's code with a change.
func (s *session) side(ctx context.Context, c loop.Change) (binaries.Side, error) {
	v := s.overlaid(c)
	if !slices.ContainsFunc(c.Trials, func(t *loop.Trial) bool { return t.Rule == report.Proposed }) {
		return s.Binaries.Side(v), nil
	}
	// An outside change may add and delete files, and import other packages.
	key := keyOf(c)
	if _, known := s.relisted[key]; !known {
		relisted, err := v.Relisted(ctx)
		if err != nil {
			return binaries.Side{}, err
		}
		s.relisted[key] = relisted
	}
	return s.Binaries.Side(s.relisted[key]), nil
}

func (s *session) overlaid(c loop.Change) variant.Variant {
	overlay := map[string][]byte{}
	for name, text := range c.Files {
		overlay[s.Project.Abs(name)] = text
	}
	return s.original.With(overlay)
}

// Release implements loop.Referee.
func (s *session) Release(c loop.Change) {
	v, known := s.relisted[keyOf(c)]
	if !known {
		v = s.overlaid(c)
	}
	s.Binaries.Release(v)
}

func keyOf(c loop.Change) (key string) {
	for _, t := range c.Trials {
		key += t.ID + ","
	}
	return key
}
