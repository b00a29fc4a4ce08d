package binaries

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// A Cache builds each binary once. Variants with the same source and build flags
// share theirs. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries map[key]*entry
	uses    int // counts the calls of get
}

// A source identifies all that a variant gives the compiler.
type source struct {
	project *project.Project
	digest  [sha256.Size]byte // of the overlay and the flags
}

type key struct {
	source
	Target
	Options
}

type entry struct {
	sync.Mutex // held while it is built
	binary     *Binary
	// These are guarded by the cache's lock. size is 0 until it is built.
	size     int64
	lastUsed int
}

func sourceOf(v variant.Variant) source {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", v.Flags)
	for _, path := range slices.Sorted(maps.Keys(v.Files)) {
		data := v.Files[path]
		fmt.Fprintf(sum, "%q %t %d\n%s", path, data == nil, len(data), data)
	}
	return source{v.Project, [sha256.Size]byte(sum.Sum(nil))}
}

// Get is Build for a binary that the cache keeps until Release.
func (c *Cache) Get(ctx context.Context, v variant.Variant, target Target, opts Options) (*Binary, error) {
	return c.get(v, target, opts, func() (*Binary, error) { return Build(ctx, v, target, opts) })
}

func (c *Cache) get(v variant.Variant, target Target, opts Options, build func() (*Binary, error)) (*Binary, error) {
	e := c.entry(key{sourceOf(v), target, opts})
	e.Lock()
	defer e.Unlock()
	if e.binary == nil {
		built, err := build()
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(built.Path)
		if err != nil {
			return nil, err
		}
		c.mu.Lock()
		e.binary, e.size = built, info.Size()
		c.mu.Unlock()
	}
	own := *e.binary
	own.Variant = v // it may run with another environment than the variant that was built
	return &own, nil
}

func (c *Cache) entry(k key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[key]*entry{}
	}
	if c.entries[k] == nil {
		c.entries[k] = new(entry)
	}
	c.uses++
	c.entries[k].lastUsed = c.uses
	return c.entries[k]
}

// trimLayouts deletes the later layouts that were used longest ago, once they take too much room.
func (c *Cache) trimLayouts() {
	// Those of the pair that is being timed, and of the next ones, must stay whatever their size.
	const mostBytes, leastKept = 128 << 20, 6
	c.mu.Lock()
	defer c.mu.Unlock()
	var keys []key
	for k, e := range c.entries {
		if k.Layout > firstSeed && e.size > 0 {
			keys = append(keys, k)
		}
	}
	slices.SortFunc(keys, func(a, b key) int { return c.entries[b].lastUsed - c.entries[a].lastUsed })
	var total int64
	for i, k := range keys {
		total += c.entries[k].size
		if total > mostBytes && i >= leastKept {
			c.entries[k].binary.Remove()
			delete(c.entries, k)
		}
	}
}

// Release deletes v's binaries, none of which may be in the making. They are built again if they are needed.
func (c *Cache) Release(v variant.Variant) {
	released := sourceOf(v)
	c.mu.Lock()
	defer c.mu.Unlock()
	for k, e := range c.entries {
		if k.source != released {
			continue
		}
		if e.binary != nil {
			e.binary.Remove()
		}
		delete(c.entries, k)
	}
}
