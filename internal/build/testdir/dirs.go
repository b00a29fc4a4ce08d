package testdir

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// Dirs holds a copy of each project whose tests or benchmarks are workloads. The zero value is ready.
type Dirs struct {
	mu     sync.Mutex
	copies map[treeKey]*Copy
}

// A treeKey tells apart the variants whose binaries would find other files.
type treeKey struct {
	project *project.Project
	data    string // the data files that the variant replaces, each with the address of its content
}

// dataOf returns v with no other edits than those of files that a test may read, and its key.
func dataOf(v variant.Variant) (variant.Variant, treeKey) {
	files := map[string][]byte{}
	var key strings.Builder
	for _, path := range slices.Sorted(maps.Keys(v.Files)) {
		isSource := filepath.Ext(path) == ".go" && !strings.Contains("/"+v.Project.Rel(path), "/testdata/")
		if !isSource {
			files[path] = v.Files[path]
			fmt.Fprintf(&key, "%q %p ", path, files[path])
		}
	}
	return variant.Of(v.Project).With(files), treeKey{v.Project, key.String()}
}

// For returns the folder for a test binary to run in. With reset, what earlier
// runs wrote there is undone; without, it stays, as from one count of go test to the next.
func (d *Dirs) For(ctx context.Context, bin *binaries.Binary, reset bool) (string, error) {
	if bin.Tree == nil {
		return bin.Pkg.Dir, nil // a binary that was given runs where the user said
	}
	c, err := d.copyOf(ctx, bin.Variant, bin.Pkg, reset)
	if err != nil {
		return "", err
	}
	return c.Dir(bin.Pkg), nil
}

// Located is Copy.Located for the copy that a binary of v will run in.
func (d *Dirs) Located(ctx context.Context, v variant.Variant, pkg *gotool.Package) (variant.Variant, error) {
	c, err := d.copyOf(ctx, v, pkg, false)
	if err != nil {
		return v, err
	}
	return c.Located(ctx, v, pkg), nil
}

// Unlocate undoes Located in the messages of a *binaries.BuildError. It returns err.
func (d *Dirs) Unlocate(v variant.Variant, err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, key := dataOf(v)
	return d.copies[key].unlocate(err)
}

func (d *Dirs) copyOf(ctx context.Context, v variant.Variant, pkg *gotool.Package, reset bool) (*Copy, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	v, key := dataOf(v)
	c, known := d.copies[key]
	if !known {
		c = New(v, nil)
	}
	if reset || !known {
		leave, err := c.Enter(ctx, pkg)
		if err != nil {
			return nil, err
		}
		leave()
	}
	if d.copies == nil {
		d.copies = map[treeKey]*Copy{}
	}
	d.copies[key] = c
	return c, nil
}
