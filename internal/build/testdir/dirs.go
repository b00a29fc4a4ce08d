package testdir

import (
	"context"
	"sync"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// Dirs holds a copy of each project whose tests or benchmarks are workloads. The zero value is ready.
type Dirs struct {
	mu     sync.Mutex
	copies map[*project.Project]*Copy
}

// For returns the folder for a test binary to run in. With reset, what earlier
// runs wrote there is undone; without, it stays, as from one count of go test to the next.
func (d *Dirs) For(ctx context.Context, bin *binaries.Binary, reset bool) (string, error) {
	if bin.Tree == nil {
		return bin.Pkg.Dir, nil // a binary that was given runs where the user said
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	c, known := d.copies[bin.Tree]
	if !known {
		c = New(variant.Of(bin.Tree), nil)
	}
	if reset || !known {
		leave, err := c.Enter(ctx, bin.Pkg)
		if err != nil {
			return "", err
		}
		leave()
	}
	if d.copies == nil {
		d.copies = map[*project.Project]*Copy{}
	}
	d.copies[bin.Tree] = c
	return c.Dir(bin.Pkg), nil
}
