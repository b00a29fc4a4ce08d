package prove

import (
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// A side is one variant, and the copy of its tree in which its tests run.
type side struct {
	variant.Variant
	copy *testdir.Copy
	// loaded holds the packages that load was last asked for.
	loaded      []*packages.Package
	loadedPaths string
}

// newSide takes over the copy of an earlier side, which may be nil.
func newSide(v variant.Variant, earlier *side) *side {
	if earlier == nil {
		return &side{Variant: v, copy: testdir.New(v, nil)}
	}
	return &side{Variant: v, copy: testdir.New(v, earlier.copy)}
}
