package prove

import (
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// A side is one variant, and the copy of its tree in which its tests run.
type side struct {
	variant.Variant
	copy *testdir.Copy
}

// newSide takes over the copy of an earlier side, which may be nil.
func newSide(v variant.Variant, earlier *side) *side {
	if earlier == nil {
		return &side{v, testdir.New(v, nil)}
	}
	return &side{v, testdir.New(v, earlier.copy)}
}
